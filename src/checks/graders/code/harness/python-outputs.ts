// In the tests' process: compares what a program prints with what it should, for either language.
export const PYTHON_OUTPUTS = String.raw`
def same_word(got, expected):
    if got == expected:
        return True
    if not re.fullmatch(rb"-?\d*\.\d+([eE][-+]?\d+)?", expected) or not re.fullmatch(rb"-?\d*\.?\d+([eE][-+]?\d+)?", got):
        return False
    return abs(float(got) - float(expected)) <= 1e-6 * max(1, abs(float(expected)))


def first_difference(got, expected):
    got, expected = ([line for line in text.splitlines() if line.strip()] for text in (got, expected))
    for at in range(max(len(got), len(expected))):
        lines = [text[at] if at < len(text) else b"" for text in (got, expected)]
        words, right = lines[0].split(), lines[1].split()
        if words != right and (len(words) != len(right) or not all(map(same_word, words, right))):
            shown = [json.dumps(line.strip()[:80].decode(errors="replace")) if line else "nothing" for line in lines]
            return f"on line {at + 1} it printed {shown[0]}, where {shown[1]} is right"


def compare_outputs():
    suite = read_suite()
    channel = TestsChannel(new_module("__main__"))

    def load():
        channel.ask("load", suite["program"])

    def run(test):
        why = attempt(test, False)
        # Node is kept from one test to the next, and only a fresh one can show that the fault is the program's.
        if why and suite["language"] != "python":
            os.write(CLOCK, b".")
            return attempt(test, True)
        return why

    def attempt(test, is_fresh):
        for fd in (STDIN, STDOUT, STDERR):
            os.ftruncate(fd, 0)
            os.lseek(fd, 0, os.SEEK_SET)
        given = test["input"].encode(errors="replace")
        if os.pwrite(STDIN, given, 0) < len(given):
            give_up("an input is larger than the sandbox's disk")
        status = channel.ask("run", is_fresh)
        if status != 0:
            return f"it exited with status {status!s:.20}. {last_words(STDERR)}".strip()
        got, expected = os.pread(STDOUT, os.fstat(STDOUT).st_size, 0), test["output"].encode(errors="replace")
        return got != expected and first_difference(got, expected)

    run_each(suite, suite["tests"], load, run)
`;
