"""HIPERR_LOG, HIPERR_LOG_FILE, and wrong settings."""

import re
import socket

import pytest
from support.harness import RUNTIMES, answers, on, preloaded, run, script

PLACE = r"at \S+\+0x[0-9a-f]+"
LEAD = r"hiperr\[pid \d+, thread \d+\]: "
TWICE_STALE = "p = plugin()\nfor _ in range(2): p.oom(); p.ok(); p.get()"


def test_difference_names_both_answers_and_both_ends():
    assert re.fullmatch(
        rf"{LEAD}hipGetLastError = hipSuccess \(legacy: hipSuccess, sticky: hipErrorOutOfMemory\) {PLACE}; "
        rf"left by hipMalloc\(1099511627776 bytes\) {PLACE}\n",
        script("6", TWICE_STALE, preloaded()).stderr,
    )


@pytest.mark.parametrize(
    ("level", "functions"),
    [
        ("off", ""),
        ("diffs", "GetLastError"),
        ("errors", "Malloc GetLastError Malloc"),
        ("calls", "Malloc GetDevice GetLastError Malloc GetDevice GetLastError"),
    ],
)
def test_levels(level, functions):
    log = script("7", TWICE_STALE, preloaded(log=level)).stderr
    assert re.findall(r"]: hip(\w+)", log) == functions.split()


def test_correct_code_logs_nothing():
    assert script("7", "ok(); get(); oom(); get(); ok(); get()", preloaded()).stderr == ""


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_launch_names_its_kernel(runtime):
    log = run(on(runtime, "tests/preload/launches", "chevrons"), preloaded(log="errors")).stderr
    failure = rf"{LEAD}hipLaunchKernel\(early\) = hipErrorInvalid\w+ {PLACE}"
    assert re.fullmatch(failure, log.splitlines()[-1])


def test_call_that_hip_7_answers_otherwise_says_so():
    log = run(on("6", "tests/preload/launches", "chevrons"), preloaded(log="errors")).stderr
    assert "= hipErrorInvalidValue (from HIP 7.0 on: hipErrorInvalidConfiguration; " in log


def test_offset_is_that_of_the_call():
    program = on("7", "tests/loader/linked-now-O0")[-1]
    offset = re.search(r"left by \S+ bytes\) at \S+\+(0x\w+)", run(on("7", program), preloaded()).stderr)[1]
    file, line = run(["addr2line", "-e", program, hex(int(offset, 16) - 1)]).stdout.split(":")
    with open(file) as source:
        assert "hipMalloc(" in source.readlines()[int(line) - 1]


def test_failure_that_is_not_stored_says_so():
    log = script("7", "hip.hipEventCreate(None)", preloaded(log="errors")).stderr
    assert "hipEventCreate = hipErrorInvalidValue (not stored)" in log


def test_file_is_appended_to_under_its_pattern_whatever_the_directory(tmp_path):
    (tmp_path / "50%").mkdir()
    env = preloaded(log="errors", log_file="%h.%q{JOB}") | {"JOB": "nine"}
    for _ in range(2):
        assert script("7", "os.chdir('/'); oom()", env, cwd=tmp_path / "50%").stderr == ""
    assert len((tmp_path / "50%" / f"{socket.gethostname()}.nine").read_text().splitlines()) == 2


def test_forked_child_logs_under_its_own_pid(tmp_path):
    code = """
    hip.hipSetDevice(99)
    child = os.fork()
    os._exit(hip.hipSetDevice(99)) if child == 0 else os.wait()
    answer(os.getpid(), child)
    """
    pids = answers(script("7", code, preloaded(log="errors", log_file=tmp_path / "%p")))
    assert {file.name for file in tmp_path.iterdir()} == set(map(str, pids))


@pytest.mark.parametrize("to_file", [True, False])
def test_lines_of_threads_and_processes_never_interleave(to_file, tmp_path):
    env = preloaded(log="calls", log_file=tmp_path / "log" if to_file else "")
    result = run(on("7", "tests/preload/stress", "sticky", 30000), env)
    lines = ((tmp_path / "log").read_text() if to_file else result.stderr).splitlines()
    assert len(lines) > 40000
    whole = re.compile(rf"{LEAD}hip\w+ = hip\w+( \([^)]*\))? {PLACE}(; left by hip\w+ {PLACE})?")
    assert [line for line in lines if not whole.fullmatch(line)] == []


def test_unwritable_file_ends_the_process():
    result = script("7", "ok(); answer()", preloaded(log_file="/no/such/log"))
    assert (result.returncode, result.stdout) == (125, "")
    assert result.stderr == "hiperr: HIPERR_LOG_FILE: cannot write /no/such/log: No such file or directory\n"


def test_lines_that_do_not_fit_on_the_disk_go_to_stderr():
    result = script("7", "oom(); oom()", preloaded(log="errors", log_file="/dev/full"))
    assert result.returncode == 0
    assert (result.stderr.count("No space left on device"), result.stderr.count("hipMalloc")) == (1, 2)


def test_wrong_value_ends_any_process_with_125():
    result = run(["true"], preloaded(mode="stiky\033"))
    assert result.returncode == 125
    assert result.stderr == "hiperr: HIPERR_MODE='stiky?': expected native, legacy or sticky\n"


def test_unknown_variable_gets_a_warning():
    result = script("7", "ok()", preloaded(mod="sticky"))
    assert result.stderr == "hiperr: warning: HIPERR_MOD is not a setting; the nearest is HIPERR_MODE\n"
