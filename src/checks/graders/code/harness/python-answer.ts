// The answer's process. Nothing here is trusted: the program may change all of it, and gains nothing by that.
export const PYTHON_ANSWER = String.raw`
import atexit


class AnswerChannel(Channel):
    copied = ()

    def is_copied(self, value):
        return type(value).__name__ in self.copied and hasattr(value, "__dict__")

    def lose(self):
        os._exit(1)


def serve_python():
    # Not __main__, so that an example of use under that guard does not run.
    module = new_module("solution")

    def load(preamble, given, program, prompt, copied):
        channel.copied = copied
        try:
            code = compile(program, "solution.py", "exec")
        except SyntaxError as error:
            # It may go on from where the prompt stops.
            try:
                code = compile(prompt + "\n" + program, "solution.py", "exec")
            except SyntaxError:
                raise error from None
        for part in (preamble, given, code):
            exec(part, vars(module))

    def find(name):
        if name not in vars(module):
            raise NameError(f"name {name!r} is not defined")
        return vars(module)[name]

    operations = {name: getattr(operator, f"__{name}__", None) for name in ARITHMETIC.split()}
    operations.update({name: lambda a, b, name=name: operations[name[1:]](b, a) for name in ("radd", "rsub", "rmul")})
    operations.update(common_operations(), load=load, find=find, getattr=getattr)
    operations["instancecheck"] = lambda kind, value: isinstance(value, kind)
    operations["seed"] = lambda *values: __import__("random").seed(*values)
    operations["await"] = lambda it: __import__("asyncio").run(it)
    channel = AnswerChannel(module, operations)
    channel.receive()


# Imported once for all the tests, where the program names them.
COMMON_MODULES = "bisect copy dataclasses datetime decimal fractions heapq math numpy queue random statistics string threading typing"


def run_on_inputs(job):
    runner = ForkedPython() if job["language"] == "python" else KeptNode(job)
    AnswerChannel(new_module("solution"), {"load": runner.load, "run": runner.run}).receive()


def save(path, text):
    with open(path, "w", encoding="utf8", errors="replace") as file:
        file.write(text)
    return path


def fork(run, *channel):
    """The child has its own channel, or none, in place of that to the tests."""
    pid = os.fork()
    if pid:
        return pid
    try:
        os.closerange(FROM_PEER, TO_PEER + 1)
        for fd, place in zip(channel, (FROM_PEER, TO_PEER)):
            os.dup2(fd, place)
        os._exit(run())
    finally:
        os._exit(1)


def status_of(pid):
    status = os.waitpid(pid, 0)[1]
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


class ForkedPython:
    """Compiles the program once and forks for each test, which costs far less than a start."""

    def load(self, program):
        self.code, self.module = compile(program, "solution.py", "exec"), new_module("__main__")
        self.module.__file__ = save("solution.py", program)
        for name in set(COMMON_MODULES.split()) & set(self.code.co_names):
            try:
                __import__(name)
            except ImportError:
                pass
        gc.freeze()

    def run(self, is_fresh):
        return status_of(fork(lambda: run_as_main(self.code, self.module)))


class KeptNode:
    """Node cannot fork, so one process runs a script again and again, for as long as the script does not end it."""

    def __init__(self, job):
        self.job, self.pid = job, None

    def load(self, program):
        is_module = re.search(r"^(import\s.*['\"]|export\s)", program, re.M)
        self.path = save("solution.mjs" if is_module else "solution.cjs", program)
        self.can_repeat = not is_module and not re.search(r"process\.(on|once)\(", program)
        save("driver.cjs", self.job["driver"])

    def run(self, is_fresh):
        if is_fresh or not self.can_repeat:
            return status_of(fork(lambda: run_node(self.job, self.path)))
        if not self.pid:
            (theirs_in, self.to_node), (self.from_node, theirs_out) = os.pipe(), os.pipe()
            self.pid = fork(lambda: run_node(self.job, "driver.cjs", self.path), theirs_in, theirs_out)
            os.close(theirs_in)
            os.close(theirs_out)
        os.write(self.to_node, b".")
        if os.read(self.from_node, 1):
            return 0
        os.close(self.to_node)
        os.close(self.from_node)
        pid, self.pid = self.pid, None
        return status_of(pid)


def run_as_main(code, module):
    """Ends as the interpreter would, and gives the exit status."""
    try:
        exec(code, vars(module))
    except SystemExit as ending:
        if ending.code not in (0, None):
            return ending.code if isinstance(ending.code, int) else 1
    except BaseException as error:
        os.write(2, f"\n{describe(error)}".encode(errors="replace"))
        return 1
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.__stdout__):
        if not getattr(stream, "closed", False):
            stream.flush()
    # This closes any file that the program opened on its output.
    vars(module).clear()
    return 0
`;
