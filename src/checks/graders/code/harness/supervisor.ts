// The first program in the sandbox, for either language. It starts the tests and the answer as two confined
// processes and holds them to the limits. It never reads the tests, so the answer inherits no copy of them.
export const SUPERVISOR = String.raw`
import ctypes, gc, json, resource, select, signal, struct, time

# The descriptors of the tests' process. The answer's has the first two, and the last three as its 0, 1 and 2.
FROM_PEER, TO_PEER, REPORT, CLOCK, STDIN, STDOUT, STDERR = range(3, 10)
MB = 1 << 20
TICK = 0.025
NOBODY = 65534
SET_DUMPABLE, SET_SECCOMP, SET_NO_NEW_PRIVS, NEW_USER_NAMESPACE = 4, 22, 38, 0x10000000
libc = ctypes.CDLL(None, use_errno=True)

# Numbers on x86-64 and on ARM64.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
MMAP, SOCKET, PRLIMIT, MEMFD_CREATE = (9, 222), (41, 198), (302, 261), (319, 279)
FORBIDDEN = {
    # These would hold memory that no limit counts.
    "shmget": (29, 194), "semget": (64, 190), "msgget": (68, 186), "mq_open": (240, 180),
    "memfd_create": MEMFD_CREATE, "memfd_secret": (447, 447),
    # These would leave the group that is measured and killed.
    "setpgid": (109, 154), "setsid": (112, 157), "unshare": (272, 97), "setns": (308, 268),
    # These reach other processes, the user's keys, or deep into the kernel.
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219), "mount": (165, 40),
    "perf_event_open": (298, 241), "bpf": (321, 280), "userfaultfd": (323, 282), "io_uring_setup": (425, 425),
}


def report(kind, text=True, to=REPORT):
    os.write(to, (json.dumps({kind: text}) + "\n").encode())


def last_words(fd):
    text = os.pread(fd, 2000, max(0, os.fstat(fd).st_size - 2000)).decode(errors="replace")
    lines = text.strip().splitlines() or [""]
    return ([line for line in lines if "Error" in line] or lines)[-1].strip()[:300]


def must(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(*arguments):
    must(libc.prctl(*map(ctypes.c_ulong, (arguments + (0, 0, 0))[:5])))


def system_call_filter(column, architecture):
    def step(code, value, if_true=0, if_false=0):
        return struct.pack("HBBI", code, if_true, if_false, value)

    load, mask, equals, at_least = 0x20, 0x54, 0x15, 0x35
    allow, deny = step(6, 0x7FFF0000), step(6, 0x50001)
    steps = [step(load, 4), step(equals, architecture, 1), deny, step(load, 0), step(at_least, 1 << 30, 0, 1), deny]
    for numbers in FORBIDDEN.values():
        steps += [step(equals, numbers[column], 0, 1), deny]
    # Only Unix sockets, only its own limits, and no memory that is both shared and anonymous.
    for numbers, argument, bits, value, verdicts in [
        (SOCKET, 0, 0xFFFFFFFF, 1, [allow, deny]),
        (PRLIMIT, 0, 0xFFFFFFFF, 0, [allow, deny]),
        (MMAP, 3, 0x21, 0x21, [deny, allow]),
    ]:
        steps += [step(equals, numbers[column], 0, 5), step(load, 16 + 8 * argument), step(mask, bits)]
        steps += [step(equals, value, 0, 1), *verdicts]
    return b"".join(steps + [allow])


def is_open_to_all(path):
    return path == "/" or (os.stat(path).st_mode & 1 and is_open_to_all(os.path.dirname(path)))


def confine(job, user, rules):
    os.setsid()
    with open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    # Root is exempt from the limit on processes.
    if os.getuid() == 0 and is_open_to_all(os.path.dirname(os.__file__)):
        try:
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)
        except OSError:
            pass
    # From a user namespace of its own, a process can look into no other. Linux 5.14 also counts its processes apart.
    is_apart = libc.unshare(NEW_USER_NAMESPACE) == 0
    is_counted_apart = is_apart and [int(part) for part in re.findall(r"\d+", os.uname().release)[:2]] >= [5, 14]
    limits = {
        resource.RLIMIT_DATA: job["memoryMb"] * MB,
        resource.RLIMIT_FSIZE: job["diskMb"] * MB,
        resource.RLIMIT_NPROC: job["processes"] if is_counted_apart else 4096,
        resource.RLIMIT_NOFILE: 128,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_STACK: (120 if job["language"] == "python" else 8) * MB,
    }
    for which, most in limits.items():
        hard = resource.getrlimit(which)[1]
        resource.setrlimit(which, (most if hard < 0 else min(most, hard),) * 2)
    prctl(SET_NO_NEW_PRIVS, 1)
    steps = ctypes.create_string_buffer(rules)
    program = ctypes.create_string_buffer(struct.pack("HP", len(rules) // 8, ctypes.addressof(steps)))
    prctl(SET_SECCOMP, 2, ctypes.addressof(program))


def shut_out_of(processes):
    must(libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))
    for pid in processes:
        try:
            open(f"/proc/{pid}/mem", "rb").close()
        except OSError:
            continue
        raise OSError("a program could read the tests here. Run the service as root, or allow it user namespaces")


def start(prepare, descriptors, run, to_report):
    pid = os.fork()
    if pid:
        return pid
    try:
        prepare()
    except BaseException as error:
        report("broken", f"a process could not be confined: {error}", to_report)
        os._exit(1)
    try:
        for place, fd in enumerate(descriptors):
            os.dup2(fd, 100 + place)
        for place in range(len(descriptors)):
            os.dup2(100 + place, place)
        os.closerange(len(descriptors), 1024)
        sys.stdin = sys.__stdin__ = open(0, encoding="utf8", closefd=False)
        sys.stdout = sys.__stdout__ = open(1, "w", encoding="utf8", closefd=False)
        run()
    except BaseException as error:
        os.write(2, describe(error).encode(errors="replace"))
    finally:
        os._exit(1)


def stat_of(path):
    try:
        with open(f"/proc/{path}/stat", "rb", 0) as file:
            return file.read(1000).rpartition(b")")[2].split()
    except OSError:
        return []


def is_awake(pid):
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return True
    return any(stat_of(f"{pid}/task/{thread}")[:1] in ([b"R"], [b"D"]) for thread in threads)


class Usage:
    """What the processes of one session use."""

    def __init__(self, session, stats):
        own = {pid: stat for pid, stat in stats.items() if stat and int(stat[3]) == session}
        self.seconds = sum(int(ticks) for stat in own.values() for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")
        self.threads = sum(int(stat[17]) for stat in own.values())
        self.bytes = sum(int(stat[21]) for stat in own.values()) * resource.getpagesize()
        self.is_awake = any(map(is_awake, own))


def disk_used(folders):
    disks = map(os.statvfs, folders)
    return sum((disk.f_blocks - disk.f_bfree) * disk.f_frsize + (disk.f_files - disk.f_ffree) * 1024 for disk in disks)


def watch(job, tests, answer, clock, outputs):
    """Gives the report of the limit that was passed, or nothing once the tests have ended."""
    # Time spent waiting for a core is not counted, so a busy machine fails no answer.
    limit = job["timeoutMs"] / 1000
    began = next_look = time.monotonic()
    last, spent, spent_by_tests = None, 0, 0
    while True:
        next_look = max(next_look, time.monotonic()) + TICK
        while select.select([clock], [], [], max(0, next_look - time.monotonic()))[0]:
            if not os.read(clock, 4096):
                return None
            began, last, spent, spent_by_tests = time.monotonic(), None, 0, 0
        stats = {pid: stat_of(pid) for pid in os.listdir("/proc") if pid.isdigit()}
        now = Usage(answer, stats), Usage(tests, stats)
        if last:
            worked = [max(0, new.seconds - old.seconds) for new, old in zip(now, last)]
            is_asleep = not any(worked) and not any(usage.is_awake for usage in now)
            spent += TICK if is_asleep else worked[0]
            spent_by_tests += worked[1]
        last = now
        if any(os.fstat(fd).st_size >= job["diskMb"] * MB for fd in outputs):
            return "stopped", f"it printed over {job['diskMb']} MB"
        if disk_used(job["disks"]) >= job["diskMb"] * MB:
            return "stopped", f"it wrote over {job['diskMb']} MB of files"
        if now[0].bytes > job["memoryMb"] * MB:
            return "stopped", f"it used over {job['memoryMb']} MB of memory"
        if now[0].threads > job["processes"]:
            return "stopped", f"it started over {job['processes']} processes and threads"
        if spent > limit or spent_by_tests > 2 * limit + 2:
            return "stopped", f"it timed out after {job['timeoutMs']} ms"
        if time.monotonic() - began > job["wallMs"] / 1000:
            return "broken", "the machine was too busy to finish a test"


def read_job():
    # Unbuffered, so that the tests, which follow it, stay out of this process.
    def read(size):
        data = b""
        while len(data) < size:
            data += os.read(0, size - len(data)) or sys.exit("The job was cut short.")
        return data

    return json.loads(read(int(read(10))))


def supervise():
    job = read_job()
    if os.uname().machine not in ARCHITECTURES:
        return report("broken", "it needs an x86-64 or ARM64 machine", 1)
    column, architecture = ARCHITECTURES[os.uname().machine]
    rules = system_call_filter(column, architecture)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    getattr(sys, "set_int_max_str_digits", int)(0)
    sys.path += job["packages"]
    sys.argv = ["solution"]
    os.umask(0)
    os.mkdir("work")
    os.chmod(".", os.stat(".").st_mode | 0o111)
    for folder in job["disks"]:
        os.chmod(folder, 0o1777)
    os.chdir("work")

    stdin, stdout, stderr, tests_stderr = (must(libc.syscall(MEMFD_CREATE[column], b"", 0)) for _ in range(4))
    (from_tests, to_answer), (from_answer, to_tests), (clock, to_clock) = os.pipe(), os.pipe(), os.pipe()
    if job["onStdin"]:
        run_tests, run_answer = compare_outputs, lambda: run_on_inputs(job)
    elif job["language"] == "python":
        __import__("ast")
        run_tests, run_answer = run_python_tests, serve_python
    else:
        save("driver.cjs", job["driver"])
        run_tests, run_answer = (lambda side=side: run_node(job, "driver.cjs", side) for side in ("tests", "answer"))
    gc.freeze()

    def confine_tests():
        # In a sandbox of their own they are one user, and so share files. A service may have no other way to part them.
        confine(job, NOBODY if job["disks"] else NOBODY - 1, rules)
        prctl(SET_DUMPABLE, 0)

    def confine_answer():
        confine(job, NOBODY, rules)
        # A change of user closes its own /proc to it.
        prctl(SET_DUMPABLE, 1)
        shut_out_of(others)

    null = os.open(os.devnull, os.O_WRONLY)
    descriptors = [0, null, tests_stderr, from_answer, to_answer, 1, to_clock, stdin, stdout, stderr]
    tests = start(confine_tests, descriptors, run_tests, 1)
    for fd in (from_answer, to_answer, to_clock):
        os.close(fd)
    if not os.read(clock, 1):
        return report("broken", f"the tests could not start. {last_words(tests_stderr)}", 1)
    others = [tests, os.getpid(), os.getppid()]
    answer = start(confine_answer, [stdin, stdout, stderr, from_tests, to_tests], run_answer, 1)
    for fd in (from_tests, to_tests):
        os.close(fd)

    try:
        ending = watch(job, tests, answer, clock, [stdout, stderr])
    finally:
        for target in (-tests, answer, -answer):
            try:
                os.kill(target, signal.SIGKILL)
            except OSError:
                pass
    # Where every test has its verdict, nothing reads this.
    report(*(ending or ("stopped", f"the tests were cut short. {last_words(tests_stderr)}".strip())), 1)
    # Their CPU time then counts as this process's.
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass


def run_node(job, *arguments):
    os.execvp(job["node"], [job["node"], f"--max-old-space-size={job['memoryMb'] * 3 // 4}", *arguments])
`;
