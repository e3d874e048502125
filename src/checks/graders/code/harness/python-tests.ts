// The tests' process, which alone gives verdicts. It runs the tests of a Python answer.
export const PYTHON_TESTS = String.raw`
class TestsChannel(Channel):
    uses = 0
    printed = 0
    swallowed = None
    results = ()
    shared = ()

    def __init__(self, module):
        self.copies = {}
        operations = {**common_operations(), "getattr": self.get_field, "setattr": self.set_field}
        super().__init__(module, {name: self.on_lent(operation) for name, operation in operations.items()})

    def on_lent(self, operation):
        """The program may use what the tests have handed it, and nothing else."""

        def guarded(target, *others):
            if id(target) not in self.lent or isinstance(target, types.ModuleType):
                raise TypeError("the tests did not pass this object")
            return operation(target, *others)

        return guarded

    def get_field(self, target, name):
        # These lead to frames and globals, and so to the tests.
        if re.search(r"^(_|gi_|cr_|ag_|f_|tb_)|mock", name) and name not in ("__name__", "__qualname__"):
            raise AttributeError(name)
        return getattr(target, name)

    def set_field(self, target, name, value):
        if type(target).__module__ != "__main__":
            raise AttributeError(name)
        set_fields(target, [(name, value)])

    def is_copied(self, value):
        """An object of the tests' own class is, unless the program would then lack its methods."""
        kind = type(value)
        if kind.__module__ != "__main__" or not hasattr(value, "__dict__") or isinstance(value, Exception):
            return False
        is_method = lambda name: name in ("__call__", "__iter__") or (name[0] != "_" and callable(getattr(kind, name)))
        if kind not in self.copies:
            self.copies[kind] = kind.__name__ in self.shared or not any(map(is_method, dir(kind)))
        return self.copies[kind]

    def lose(self):
        # No exception, which a test might catch.
        report("stopped", f"the program exited before the test was over. {last_words(STDERR)}".strip())
        os._exit(0)

    def note_raised(self, error):
        if isinstance(error, AssertionError):
            self.swallowed = error

    def note_reply(self, operation, kind, value):
        if operation == "call":
            self.results = [value] if kind == "gave" else []
        self.uses += operation not in ("load", "seed") or kind != "gave"
        # A test may capture what the program prints.
        size = os.fstat(STDOUT).st_size
        if size > self.printed and sys.stdout is not sys.__stdout__:
            sys.stdout.write(os.pread(STDOUT, size - self.printed, self.printed).decode(errors="replace"))
        self.printed = size


def give_up(why):
    report("invalid", why)
    os._exit(0)


def run_each(suite, tests, load, run):
    """run gives the reason why a test fails, or nothing."""
    os.write(CLOCK, b".")
    try:
        unloaded = load()
    except Exception as error:
        unloaded = f"the program did not load. {describe(error)}"
    has_failed = False
    for test in tests:
        os.write(CLOCK, b".")
        why = unloaded or run(test)
        report("failed" if why else "passed", "" if has_failed else why or "")
        has_failed = has_failed or bool(why)
        if why and not suite["partial"]:
            break
    os._exit(0)


def read_suite():
    suite = json.loads(sys.stdin.buffer.read())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return suite


def read_prompt(prompt, used):
    """Of a prompt that is code with functions left to write: their names, and the imports and helpers round them."""
    import ast

    def is_stub(node):
        is_idle = lambda line: isinstance(line, (ast.Pass, ast.Raise)) or isinstance(getattr(line, "value", 0), ast.Constant) and isinstance(line, ast.Expr)
        return isinstance(node, ast.FunctionDef) and all(map(is_idle, node.body))

    if "def " not in prompt:
        return set(), ""
    fenced = re.findall(r"(?ms)^\x60{3}\w*\n(.*?)^\x60{3}", prompt)
    for source in [prompt, *fenced, *re.findall(r"(?ms)^(?:from|import|def) .*", prompt)]:
        source = source + "\n    pass" if source.rstrip().endswith(":") else source
        try:
            body = ast.parse(source).body
        except (SyntaxError, ValueError):
            continue
        stubs = {node.name for node in body if is_stub(node)}
        if stubs & used:
            kept = [node for node in body if isinstance(node, (ast.Import, ast.ImportFrom, ast.FunctionDef)) and not is_stub(node)]
            lines = source.split("\n")
            first_line = lambda node: min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            return stubs, "\n".join(line for node in kept for line in lines[first_line(node) - 1 : node.end_lineno])
    return set(), ""


class Names:
    """What the tests' source says of its names. The program has no say in which of them are its own."""

    def __init__(self, trees):
        import ast

        self.used, self.bound, self.dotted, self.classes, self.calls = set(), set(), set(), [], []
        for node in (node for tree in trees for node in ast.walk(tree)):
            kind = type(node)
            if kind is ast.Name:
                (self.used if type(node.ctx) is ast.Load else self.bound).add(node.id)
            elif kind is ast.Call and type(node.func) is ast.Name:
                self.calls.append(node.func.id)
            elif kind is ast.Attribute and type(node.value) is ast.Name:
                self.dotted.add(node.value.id)
            elif kind is ast.arg:
                self.bound.add(node.arg)
            elif kind is ast.alias:
                self.bound.add(node.asname or node.name.partition(".")[0])
            elif kind in (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler):
                self.bound.add(node.name)
                self.classes += [node.name] if kind is ast.ClassDef else []


def run_python_tests():
    import ast

    suite = read_suite()
    module = new_module("__main__")
    scope = vars(module)
    channel = TestsChannel(module)
    try:
        trees = [ast.parse(test) for test in suite["tests"]]
        names = Names(trees)
        targets, given = read_prompt(suite["prompt"], names.used | {suite["entryPoint"]})
    except (SyntaxError, ValueError) as error:
        give_up(describe(error))
    source = "\n".join(suite["tests"])
    patches = "mock" in source and re.search(r"\bpatch(\.\w+)?\((?!['\"]sys\.std(out|err))", source)
    if patches or re.search(r"\bsys\.stdin *=[^=]", source):
        give_up("they patch what the program uses, which is in another process")
    found = {}

    def find(name):
        if name in found:
            return found[name]
        value = channel.ask("find", name)
        if type(value) is Remote:
            channel.uses -= 1
            found[name] = marked(value, "class") if name[0].isupper() and "_" not in name else value
        return value

    class Builtins(dict):
        def __missing__(self, name):
            if name in names.dotted and name.islower() and name not in targets:
                try:
                    return self.setdefault(name, __import__({"np": "numpy"}.get(name, name)))
                except ImportError:
                    pass
            return find(name)

    def from_solution(name):
        if name.startswith("__"):
            raise AttributeError(name)
        return find(name)

    scope["__builtins__"] = fallback = Builtins(vars(builtins))
    try:
        exec(suite["preamble"], scope)
        exec(given, scope)
    except Exception as error:
        give_up(f"{describe(error)}, in the preamble or the prompt")
    channel.shared = [name for name, value in scope.items() if isinstance(value, type) and value.__module__ == "__main__"]
    targets |= {suite["entryPoint"]} - {""}
    is_imported = re.search(r"\b(from|import) solution\b", source)
    if not targets and not is_imported and not names.used - names.bound - names.dotted - set(scope) - set(fallback):
        # No name is left for the program, so its function has a built-in's name, such as sum. It is the innermost call.
        targets = set([name for name in names.calls if name not in names.bound][-1:])
    for name in targets:
        scope.pop(name, None)
        fallback.pop(name, None)
    new_module("solution").__getattr__ = from_solution
    for framework in {"unittest", "pytest"} & (names.bound | names.dotted):
        try:
            __import__(framework).main = lambda *_, **__: None
        except ImportError as error:
            give_up(describe(error))

    if "random.seed(" in source:
        random = __import__("random")
        seed = random.seed
        random.seed = lambda *values: seed(*values) or channel.ask("seed", *values)

    def load():
        channel.ask("load", suite["preamble"], given, suite["program"], suite["prompt"], names.classes + channel.shared)

    def run(at):
        tree, channel.swallowed, channel.results = trees[at], None, ()
        for place, node in enumerate(tree.body):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare):
                tree.body[place] = ast.copy_location(ast.Assert(node.value, None), node)
        try:
            try:
                exec(compile(tree, f"<test {at}>", "exec"), scope)
            except SystemExit as ending:
                if ending.code:
                    raise
            for node in tree.body:
                if isinstance(node, ast.ClassDef) or getattr(node, "name", "") not in names.used:
                    run_uncalled(getattr(node, "name", ""), scope, targets)
            if channel.swallowed:
                raise channel.swallowed
        except BaseException as error:
            if isinstance(error, ImportError) and error.name and not channel.uses:
                give_up(describe(error))
            channel.uses += 1
            return explain(error, suite["tests"]) + "".join(f". The last call gave {shown(it)}" for it in channel.results)
        if at == len(trees) - 1 and not channel.uses and suite["isWhole"]:
            give_up("they never call the program")

    run_each(suite, range(len(trees)), load, run)


def run_uncalled(name, scope, targets):
    """Runs what a test file leaves to its runner: test functions and classes, and HumanEval's check(candidate)."""
    test = scope.get(name)
    unittest = sys.modules.get("unittest")
    if unittest and isinstance(test, type) and issubclass(test, unittest.TestCase):

        class Result(unittest.TestResult):
            def addError(self, case, error):
                errors.append(error[1])

            addFailure = addError

            def addSubTest(self, case, part, error):
                errors.extend(error[1:2] if error else [])

        errors = []
        unittest.defaultTestLoader.loadTestsFromTestCase(test).run(Result())
        if errors:
            raise errors[0]
    elif name.startswith("Test") and isinstance(test, type):
        for method in [method for method in vars(test) if method.startswith("test")]:
            instance = test()
            getattr(instance, "setup_method", int)()
            call_test(getattr(instance, method))
    elif name.startswith("test") and callable(test):
        call_test(test)
    elif name == "check" and callable(test):
        if len(targets) != 1:
            give_up("they define check(candidate) and do not call it. Name the function in an entry_point column")
        test(eval(next(iter(targets)), scope))


def call_test(test):
    cases = [{}]
    for mark in getattr(test, "pytestmark", []):
        if mark.name == "parametrize":
            keys = re.findall(r"\w+", str(mark.args[0]))
            rows = [row.values if hasattr(row, "marks") else row if len(keys) > 1 else [row] for row in mark.args[1]]
            cases = [{**case, **dict(zip(keys, row))} for case in cases for row in rows]
    code = test.__code__
    if code.co_argcount - hasattr(test, "__self__") - len(test.__defaults__ or ()) > len(cases[0]):
        give_up(f"{test.__name__} takes arguments, and fixtures are not supported")
    for case in cases:
        result = test(**case)
        if isinstance(result, types.CoroutineType):
            __import__("asyncio").run(result)


def shown(value):
    try:
        return f"an object of the class {value._rollgrade_name:.50}" if type(value) is Remote else f"{value!r:.100}"
    except Exception:
        return "what cannot be shown"


def explain(error, sources):
    line, trace = "", error.__traceback__
    while trace:
        place = re.fullmatch(r"<test (\d+)>", trace.tb_frame.f_code.co_filename)
        if place:
            line = sources[int(place[1])].split("\n")[trace.tb_lineno - 1].strip()[:300]
        trace = trace.tb_next
    return f"{describe(error)}, at {line}" if line else describe(error)
`;
