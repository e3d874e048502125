// How the tests and a Python answer talk: lines of JSON, from which only plain data is ever built.
export const PYTHON_CHANNEL = String.raw`
import builtins, collections, operator, types

MOST_BYTES = 256 << 20
ATOMS = (type(None), bool, int, float, str)
SEQUENCES = {"list": list, "deque": collections.deque, "set": set, "bytearray": bytearray}
MAPPINGS = {"Counter": collections.Counter, "OrderedDict": collections.OrderedDict, "defaultdict": collections.defaultdict, "dict": dict}
CONTAINERS = {**SEQUENCES, **MAPPINGS}
FROZEN = {"tuple": tuple, "frozenset": frozenset, "bytes": bytes}
# The library's types that travel as the arguments that make them.
VALUES = {
    "builtins.complex": lambda value: (value.real, value.imag),
    "builtins.range": lambda value: (value.start, value.stop, value.step),
    "builtins.slice": lambda value: (value.start, value.stop, value.step),
    "decimal.Decimal": lambda value: (str(value),),
    "fractions.Fraction": lambda value: (value.numerator, value.denominator),
    "datetime.date": lambda value: value.timetuple()[:3],
    "datetime.datetime": lambda value: (*value.timetuple()[:6], value.microsecond, value.tzinfo),
    "datetime.time": lambda value: (value.hour, value.minute, value.second, value.microsecond, value.tzinfo),
    "datetime.timedelta": lambda value: (value.days, value.seconds, value.microseconds),
    "datetime.timezone": lambda value: (value.utcoffset(None),),
    "pathlib.PosixPath": lambda value: (str(value),),
    "array.array": lambda value: (value.typecode, value.tolist()),
}
TYPES = {kind.__name__: kind for kind in (*ATOMS, *CONTAINERS.values(), *FROZEN.values(), complex, object)}


def describe(error):
    return f"{type(error).__name__}: {error}".rstrip(": ")[:300]


def set_fields(target, fields):
    for key, value in fields:
        # No field may stand in for a method of the class.
        if not key.startswith("__") and not callable(getattr(type(target), key, None)):
            object.__setattr__(target, key, value)


class Parcel:
    """The values of one call. Mutable ones are numbered, so that sharing, cycles and changes to arguments survive."""

    def __init__(self, channel):
        self.channel, self.objects = channel, []

    def pack(self, value):
        self.numbers = {id(each): number for number, each in enumerate(self.objects)}
        packed = self.encode(value)
        return [packed, [self.contents_of(each) for each in self.objects]]

    def contents_of(self, value):
        name = next((name for name, kind in CONTAINERS.items() if isinstance(value, kind)), None)
        if name in SEQUENCES:
            return [name, self.encode_all(value)]
        fields = value if name else vars(value)
        factory = [value.default_factory] if name == "defaultdict" else []
        return [name or "." + type(value).__name__, *map(self.encode_all, (fields, fields.values(), factory))]

    def encode_all(self, values):
        return [each if type(each) in ATOMS else self.encode(each) for each in values]

    def encode(self, value):
        kind = type(value)
        if kind in ATOMS:
            return value
        if kind is Remote:
            return ["yours", value._rollgrade_handle]
        if kind.__module__ == "numpy" and hasattr(value, "tolist"):
            plain = self.encode(value.tolist())
            return ["numpy", plain, value.dtype.str] if value.ndim else plain
        if isinstance(value, (int, float, str)):
            return json.loads(json.dumps(value))
        if isinstance(value, tuple(CONTAINERS.values())) or self.channel.is_copied(value):
            if id(value) not in self.numbers:
                self.numbers[id(value)] = len(self.objects)
                self.objects.append(value)
            return ["object", self.numbers[id(value)]]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return ["namedtuple", kind.__name__, value._fields, self.encode_all(value)]
        for name, frozen in FROZEN.items():
            if isinstance(value, frozen):
                return [name, self.encode_all(value)]
        if kind.__name__ in ("dict_keys", "dict_items"):
            return [kind.__name__, self.encode(dict(value) if kind.__name__ == "dict_items" else dict.fromkeys(value))]
        name = f"{kind.__module__.partition('.')[0]}.{kind.__name__}"
        if name in VALUES:
            return ["value", name, self.encode_all(VALUES[name](value))]
        if isinstance(value, Exception):
            return ["error", self.encode(kind), self.encode_all(value.args), self.encode(tuple(vars(value).items()))]
        if isinstance(value, type) and issubclass(value, Exception):
            parent = next((base for base in value.__bases__ if issubclass(base, Exception)), None)
            return ["error type", value.__module__, value.__name__, self.encode(parent)]
        if isinstance(value, type) and TYPES.get(value.__name__) is value:
            return ["type", value.__name__]
        self.channel.lent[id(value)] = value
        return ["mine", id(value), kind.__name__]

    def unpack(self, packed, contents):
        for name, *_ in contents[len(self.objects) :]:
            self.objects.append(CONTAINERS[name]() if name in CONTAINERS else object.__new__(self.channel.class_of(name[1:])))
        # Backwards, so that most objects are filled before a set or a dict hashes them.
        for target, (_, *parts) in reversed(list(zip(self.objects, contents))):
            parts = [self.decode_all(part) for part in parts]
            if isinstance(target, tuple(SEQUENCES.values())):
                target.clear()
                (target.update if isinstance(target, set) else target.extend)(parts[0])
            elif isinstance(target, dict):
                target.clear()
                for key, value in zip(*parts[:2]):
                    target[key] = value
                for factory in parts[2]:
                    target.default_factory = factory
            else:
                set_fields(target, zip(*parts[:2]))
        return self.decode(packed)

    def decode_all(self, values):
        return [each if type(each) in ATOMS else self.decode(each) for each in values]

    def decode(self, packed):
        if type(packed) in ATOMS:
            return packed
        tag, first, *rest = packed
        if tag == "object":
            return self.objects[first]
        if tag in FROZEN:
            return FROZEN[tag](self.decode_all(first))
        if tag == "mine":
            return self.channel.borrowed.setdefault(first, Remote(self.channel, first, str(rest[0])))
        if tag == "yours":
            return self.channel.lent[first]
        if tag == "namedtuple":
            return collections.namedtuple(first, rest[0], rename=True)(*self.decode_all(rest[1]))
        if tag in ("dict_keys", "dict_items"):
            return getattr(dict, tag[5:])(self.decode(first))
        if tag == "numpy":
            return __import__("numpy").array(self.decode(first), str(rest[0]))
        if tag == "value" and first in VALUES:
            module, name = first.split(".")
            return getattr(__import__(module), name)(*self.decode_all(rest[0]))
        if tag == "error type":
            return self.channel.error_type(first, rest[0], self.decode(rest[1]))
        if tag == "error" and first[0] == "error type":
            kind = self.decode(first)
            error = kind.__new__(kind)
            error.args = tuple(self.decode_all(rest[0]))
            if kind.__module__ == "builtins":
                error.__init__(*error.args)
            set_fields(error, self.decode(rest[1]))
            return error
        return TYPES[first]


class Channel:
    """One end. While it waits for a reply it serves the other's requests, so callbacks work."""

    def __init__(self, module, operations):
        self.module, self.operations = module, operations
        self.reader, self.writer = open(FROM_PEER, "rb"), open(TO_PEER, "wb")
        self.lent, self.borrowed, self.made = {}, {}, {}
        # The field that was last read, as (owner, name, value, copy). It is written back if it is then changed.
        self.field = None

    def send(self, *message):
        sys.stdout.flush()
        try:
            self.writer.write(json.dumps(message).encode() + b"\n")
            self.writer.flush()
        except OSError:
            self.lose()

    def receive(self, parcel=None):
        while True:
            try:
                kind, *packed = json.loads(self.reader.readline(MOST_BYTES))
                into = Parcel(self) if kind == "ask" else parcel
                value = into.unpack(*packed)
            except Exception:
                self.lose()
            if kind != "ask":
                return kind, value
            try:
                self.send("gave", *into.pack(self.operations[value[0]](*value[1:])))
            except Exception as error:
                self.note_raised(error)
                self.send("raised", *into.pack(error))

    def ask(self, *request):
        field, self.field = self.field, None
        if field and field[2] != field[3]:
            self.ask("setattr", *field[:3])
        parcel = Parcel(self)
        self.send("ask", *parcel.pack(request))
        kind, value = self.receive(parcel)
        self.note_reply(request[0], kind, value)
        if kind == "gave" and request[0] == "getattr" and type(value) in (list, dict, set):
            self.field = (*request[1:], value, value.copy())
        if kind == "gave":
            return value
        # Out of a call, StopIteration would end a test's loop early and unseen.
        if not isinstance(value, Exception) or (isinstance(value, StopIteration) and request[0] != "next"):
            raise RuntimeError("the program raised StopIteration")
        raise value

    def class_of(self, name):
        found = vars(self.module).get(name)
        is_own = isinstance(found, type) and found.__module__ == self.module.__name__
        return found if is_own else self.made.setdefault(name, type(name, (), {}))

    def error_type(self, module, name, parent):
        # A framework's own errors, such as a skip, must not reach it from the program.
        is_shared = not module.startswith(("unittest", "pytest", "_pytest"))
        home = self.module if module in ("solution", "__main__") else sys.modules.get(module)
        found = vars(home).get(name) if home and is_shared else None
        if isinstance(found, type) and issubclass(found, Exception) and found.__module__ == home.__name__:
            return found
        base = parent if isinstance(parent, type) and issubclass(parent, Exception) else Exception
        return self.made.setdefault((module, name), type(name, (base,), {"__module__": module}))

    def note_raised(self, error):
        pass

    def note_reply(self, operation, kind, value):
        pass


class Remote:
    """Stands for an object in the other process. That object is never asked whether it matches the tests' data."""

    def __init__(self, channel, handle, name):
        vars(self).update(_rollgrade_ask=channel.ask, _rollgrade_handle=handle, _rollgrade_name=name)
        # Whether the tests take it for a class, or made it from one. Only such an object's operators are used.
        vars(self).update(_rollgrade_is_class=False, _rollgrade_is_made=False)

    def __call__(self, *arguments, **keywords):
        result = self._rollgrade_ask("call", self, arguments, tuple(keywords.items()))
        if type(result) is Remote and result._rollgrade_name == "coroutine":
            return awaited(result)
        return marked(result, "made") if self._rollgrade_is_class else result

    def __getattr__(self, name):
        is_verdict = name in ("startswith", "endswith", "issubset", "issuperset", "equals")
        if name.startswith("__array") or (is_verdict and not self._rollgrade_is_made):
            raise AttributeError(name)
        return self._rollgrade_ask("getattr", self, name)

    def __contains__(self, item):
        if self._rollgrade_is_made:
            return self._rollgrade_ask("contains", self, item)
        return any(each == item for each in self)

    def __exit__(self, kind, error, trace):
        is_handled = self._rollgrade_ask("exit", self, kind, error)
        return is_handled and not isinstance(error, AssertionError)

    def __mro_entries__(self, bases):
        give_up("they subclass a class of the program's, which is in another process")

    @property
    def __class__(self):
        return types.GeneratorType if self._rollgrade_name == "generator" else Remote

    def __hash__(self):
        return self._rollgrade_ask("hash", self)


async def awaited(coroutine):
    return coroutine._rollgrade_ask("await", coroutine)


def marked(value, mark):
    if type(value) is Remote:
        vars(value)["_rollgrade_is_" + mark] = True
    return value


PLAIN_OPERATIONS = "len iter next bool str repr int float reversed getitem setitem delitem setattr enter instancecheck"
COMPARISONS = "eq ne lt le gt ge"
ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor radd rsub rmul neg abs invert"


def forward(name):
    def method(self, *others):
        # A difference from a number is a comparison too.
        if name in f"{COMPARISONS} sub rsub".split() and type(others[0]) is not Remote:
            return NotImplemented
        if name not in ARITHMETIC.split():
            return self._rollgrade_ask(name, self, *others)
        if not self._rollgrade_is_made:
            raise TypeError(f"the program gave a {self._rollgrade_name} object, where the test needs a value")
        return marked(self._rollgrade_ask(name, self, *others), "made")

    setattr(Remote, f"__{name}__", method)


for name in f"{PLAIN_OPERATIONS} {COMPARISONS} {ARITHMETIC}".split():
    forward(name)


def call(function, arguments, keywords):
    return function(*arguments, **dict(keywords))


def common_operations():
    names = f"{PLAIN_OPERATIONS} {COMPARISONS} contains hash".split()
    return {
        **{name: getattr(builtins, name, None) or getattr(operator, name, None) for name in names},
        "call": call,
        "enter": lambda it: it.__enter__(),
        "exit": lambda it, kind, error: it.__exit__(kind, error, None),
    }


def new_module(name):
    module = sys.modules[name] = types.ModuleType(name)
    if not hasattr(builtins, "exit"):
        builtins.exit = builtins.quit = sys.exit
    return module
`;
