"""Records outlive the program, stay small, and never harm it."""

import sys

import pytest
from support.harness import ALL_TESTS, answers, on, preloaded, run, script
from support.records import FAILURE, NULL_POINTER, entries_in
from support.reports import report

STALE = "oom(); ok(); answer(get())\n"


def recorded(code, folder, **options):
    script("7", code, preloaded(record_dir=folder, log="off"), **options)
    found = report(folder)[1]
    return found["processes"], sorted((finding["kind"], finding["count"]) for finding in found["findings"])


def size_of(folder):
    return sum(file.stat().st_size for file in folder.glob("*.hiperr"))


@pytest.mark.parametrize("death", ["os._exit(0)", "os.abort()", "os.kill(os.getpid(), 9)"])
def test_exit_abort_and_sigkill_right_after_a_stale_read(death, tmp_path):
    assert recorded(f"for _ in range(3): {STALE}{death}", tmp_path) == (1, [("stale", 3)])


def test_program_closes_every_descriptor_and_reuses_the_numbers(tmp_path):
    code = f"""
    ok()
    os.closerange(3, 1024)
    files = [open("{tmp_path}/own%d" % i, "w") for i in range(20)]
    {STALE}"""
    assert recorded(code, tmp_path) == (1, [("stale", 1)])
    assert {file.read_text() for file in tmp_path.glob("own*")} == {""}


def test_exec_keeps_the_pid_and_both_records(tmp_path):
    again = list(map(str, on("7", sys.executable, "-c", f"from support.hip_script import *; {STALE}")))
    processes, findings = recorded(f"{STALE}os.execv({again[0]!r}, {again!r})", tmp_path)
    assert (processes, findings) == (2, [("stale", 1)] * 2)


@pytest.mark.parametrize(
    ("child", "expected"),
    [("pass", (1, [])), ("ok(); answer(get())", (2, [("stale", 1)])), ("get(); ok()", (2, []))],
    ids=["makes no call", "reads it late", "reads it at once"],
)
def test_forked_child_inherits_a_pending_failure(child, expected, tmp_path):
    code = f"""
    oom()
    if os.fork() == 0:
        {child}; os._exit(0)
    os.wait(); get()
    """
    assert recorded(code, tmp_path) == expected


def test_failure_in_a_thread_that_ends_is_a_leak(tmp_path):
    code = "import threading; thread = threading.Thread(target=oom); thread.start(); thread.join(); get()"
    assert recorded(code, tmp_path) == (1, [("leak", 1)])


def test_loop_of_peeks_is_counted_and_not_stored_again(tmp_path):
    assert recorded("oom(); ok()\nfor _ in range(20000): assert peek()", tmp_path) == (1, [("stale", 20000)])
    assert size_of(tmp_path) < 20000


def test_machine_without_a_device_gives_no_finding(tmp_path):
    script("7", "hip.hipGetDeviceCount(byref(c_int()))", preloaded(record_dir=tmp_path) | {"SOFTHSA_GPUS": 0})
    assert report(tmp_path)[1]["findings"] == []


def test_many_repeats_leave_a_few_kilobytes(tmp_path):
    env = preloaded(record_dir=tmp_path, log="off")
    repeats = 10**7 if ALL_TESTS else 10**5
    assert run(on("7", "tests/preload/repeat", repeats, 0), env).returncode == 0
    assert size_of(tmp_path) < 4096
    assert [finding["count"] for finding in report(tmp_path)[1]["findings"]] == [repeats]


@pytest.mark.parametrize("free_bytes", [0, 8192])
def test_full_disk_is_reported_and_does_not_harm_the_program(free_bytes, tmp_path):
    mount = f"mount -t tmpfs -o size=64k none '{tmp_path}'"
    if run(["unshare", "--map-root-user", "--mount", "sh", "-c", mount]).returncode != 0:
        pytest.skip("this machine allows no private mount")
    fill = f"{mount} && head -c {65536 - free_bytes} /dev/zero >'{tmp_path}/filler' 2>&-; \"$@\""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", fill, "sh"]
    result = run(
        command + on("7", "tests/preload/repeat", 2**10, 10), preloaded(record_dir=tmp_path, log="off")
    )
    assert result.returncode == 0
    assert result.stderr.count("No space left on device") == 1


def test_file_size_limit_does_not_kill_the_program(tmp_path):
    command = ["prlimit", "--fsize=8192", *on("7", "tests/preload/repeat", 2**10, 10)]
    assert run(command, preloaded(record_dir=tmp_path, log="off")).returncode == 0
    found = report(tmp_path)[1]
    assert not found["complete"]
    assert {finding["kind"] for finding in found["findings"]} == {"stale"}


def test_folder_is_created_where_the_program_started(tmp_path):
    assert answers(script("7", "os.chdir('/'); ok()", preloaded(record_dir="new/deep"), cwd=tmp_path)) == []
    assert report(tmp_path / "new/deep")[1]["processes"] == 1


def test_unwritable_folder_ends_the_process():
    result = script("7", "ok()", preloaded(record_dir="/dev/null/records"))
    assert result.returncode == 125
    assert "HIPERR_RECORD_DIR: cannot write records in /dev/null/records: Not a directory" in result.stderr


def test_pytest_names_both_tests(tmp_path):
    (tmp_path / "test_gpu.py").write_text(
        "from support.hip_script import *\ndef test_large(): oom()\ndef test_small(): ok(); assert get()\n"
    )
    arguments = ["-q", "-p", "no:cacheprovider", "test_gpu.py"]
    script("7", f"import pytest; pytest.main({arguments})", preloaded(record_dir=tmp_path), cwd=tmp_path)
    (finding,) = report(tmp_path)[1]["findings"]
    tests = finding["origin"]["test"], finding["reader"]["test"]
    assert tests == ("test_gpu.py::test_large", "test_gpu.py::test_small")


def test_a_worker_that_ends_itself_has_left_its_failure(tmp_path):
    code = """
    import multiprocessing
    worker = multiprocessing.Process(target=oom)
    worker.start(); worker.join()
    """
    assert recorded(code, tmp_path) == (1, [("leak", 1)])


def test_a_failure_says_whether_it_was_given_a_null_pointer(tmp_path):
    code = """
    memory, size = c_void_p(malloc(64)[1]), c_size_t
    assert hip.hipMemcpy(None, memory, size(4), 2)
    assert hip.hipMemcpyAsync(memory, None, size(4), 1, None)
    assert hip.hipMemset(c_void_p(64), 0, size(4))
    assert hip.hipMemset(memory, 0, size(1 << 30))
    """
    recorded(code, tmp_path)
    failures = [entry for entry in entries_in(tmp_path).values() if entry.type == FAILURE]
    assert [bool(entry.fields("IiI")[2] & NULL_POINTER) for entry in failures] == [True, True, True, False]
