// The answer's process. Nothing here is trusted: the program may change all of it, and gains nothing by that.
export const PYTHON_ANSWER = String.raw`
import atexit, operator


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

    operations = {
        name: getattr(builtins, name, None) or getattr(operator, f"__{name}__", None)
        for name in f"{PLAIN_OPERATIONS} {COMPARISONS} {ARITHMETIC} getattr contains hash".split()
    }
    operations.update({name: lambda a, b, name=name: operations[name[1:]](b, a) for name in ("radd", "rsub", "rmul")})
    operations.update(load=load, find=find, call=call, instancecheck=lambda kind, value: isinstance(value, kind))
    operations.update(enter=lambda it: it.__enter__(), exit=lambda it, kind, error: it.__exit__(kind, error, None))
    operations["await"] = lambda it: __import__("asyncio").run(it)
    channel = AnswerChannel(module, operations)
    channel.receive()


# Imported once for all the tests, where the program names them.
COMMON_MODULES = "bisect copy dataclasses datetime decimal fractions heapq math numpy queue random statistics string threading typing"


def run_on_inputs(job):
    """Runs the program afresh for each test. A Python one is forked, which costs far less than a start."""
    prepared = None

    def load(program):
        nonlocal prepared
        is_module = re.search(r"^(import\s.*['\"]|export\s)", program, re.M)
        path = "solution.py" if job["language"] == "python" else "solution.mjs" if is_module else "solution.cjs"
        with open(path, "w", encoding="utf8", errors="replace") as file:
            file.write(program)
        if job["language"] != "python":
            prepared = lambda: run_node(job, path)
            return
        code, module = compile(program, path, "exec"), new_module("__main__")
        module.__file__ = path
        for name in set(COMMON_MODULES.split()) & set(code.co_names):
            try:
                __import__(name)
            except ImportError:
                pass
        prepared = lambda: run_as_main(code, module)
        gc.freeze()

    def run():
        pid = os.fork()
        if pid == 0:
            try:
                os.closerange(FROM_PEER, TO_PEER + 1)
                os._exit(prepared())
            finally:
                os._exit(1)
        status = os.waitpid(pid, 0)[1]
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    AnswerChannel(new_module("solution"), {"load": load, "run": run}).receive()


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
