"""What the records say beside failures: counts, endings, ranks, the GPU, and calls that were not seen."""

import os
import struct
import subprocess
import sys

import pytest
from support.harness import BUILD, RUNTIMES, SOURCE, answers, on, preloaded, run, script
from support.reports import report

STALE = "oom(); ok(); answer(get())"


def recorded(code, folder, runtime="7", env=None):
    script(runtime, code, preloaded(record_dir=folder, log="off") | (env or {}))
    return report(folder)


@pytest.mark.parametrize("death", ["pass", "os.kill(os.getpid(), 9)"])
def test_counts_outlive_threads_and_the_process(death, tmp_path):
    code = f"""
    import threading
    def work():
        for _ in range(100): ok(); get()
    for _ in range(3): thread = threading.Thread(target=work); thread.start(); thread.join()
    for _ in range(100): oom(); get()
    {death}
    """
    coverage = recorded(code, tmp_path)[1]["coverage"]
    assert [coverage[name] for name in ("calls", "failures", "reads")] == [800, 100, 400]


@pytest.mark.parametrize("before", ["", "ok()"], ids=["through C", "in the wrapper"])
def test_call_that_crashes_is_named(before, tmp_path):
    process, _ = recorded(f"{before}\nhip.hipGetDevice(c_void_p(8))", tmp_path)
    assert "hipGetDevice was running" in process.stderr


@pytest.mark.parametrize(
    ("ending", "noted"),
    [("", (1, 0)), ("sys.exit(259)", (1, 3)), ("os._exit(3)", (1, 3)), ("os.abort()", (0, 0))],
)
def test_exit_and_its_status_are_noted(ending, noted, tmp_path):
    recorded(f"import sys; ok(); {ending}", tmp_path)
    [file] = tmp_path.glob("*.hiperr")
    assert struct.unpack_from("<II", file.read_bytes(), 32) == noted


def test_crash_outside_hip_names_no_call(tmp_path):
    assert "was running" not in recorded("ok(); ok(); oom(); get(); os.abort()", tmp_path)[0].stderr


def test_process_counts_as_running_until_it_ends_but_not_for_its_idle_child(tmp_path):
    code = """from support.hip_script import *; import time; ok()
if os.fork(): answer(); os.read(0, 1)
else: time.sleep(5)"""
    env = os.environ | {"PYTHONPATH": SOURCE / "tests"} | preloaded(record_dir=tmp_path)
    command = list(map(str, on("7", sys.executable, "-c", code)))
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert report(tmp_path)[1].causes == ["still-running"]
    assert report(tmp_path)[1].causes == []


@pytest.mark.parametrize(
    ("variables", "rank"),
    [("FLUX_TASK_RANK=3", 3), ("PALS_RANKID=4", 4), ("PALS_RANKID=4 PMI_RANK=5", 5), ("", 0)],
)
def test_rank_is_that_of_the_innermost_starter(variables, rank, tmp_path):
    env = dict(pair.split("=") for pair in f"SLURM_PROCID=0 {variables}".split())
    assert recorded(STALE, tmp_path, env=env)[1]["findings"][0]["ranks"] == [rank]


@pytest.mark.parametrize("value", ["1", "2", "3", "true", " 1x", "0", ""])
@pytest.mark.parametrize("is_set_by_program", [False, True])
def test_preview_is_read_as_the_runtime_reads_it(value, is_set_by_program):
    code = f"os.environ['DEBUG_HIP_7_PREVIEW'] = {value!r}; " * is_set_by_program + STALE
    env = {} if is_set_by_program else {"DEBUG_HIP_7_PREVIEW": value}
    bare = answers(script("6", code, env))
    assert bare == [2 if value in ("1", "3", " 1x") else 0]
    assert answers(script("6", code, env | preloaded(fail="hipMemset:1"))) == bare


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_no_gpu_is_noted_whatever_code_the_runtime_gives(runtime, tmp_path):
    process, document = recorded("answer(hip.hipSetDevice(0))", tmp_path, runtime, {"SOFTHSA_GPUS": 0})
    assert document["findings"] == []
    assert "no GPU was found" in process.stderr


@pytest.mark.parametrize("execute", [0, 1])
def test_skipped_kernels_are_noted(execute, tmp_path):
    run(on("7", "kernels/ext_after_launch"), preloaded(record_dir=tmp_path) | {"SOFTHSA_EXECUTE": execute})
    assert ("kernels were skipped, as SOFTHSA_EXECUTE is 0" in report(tmp_path)[0].stderr) == (not execute)


@pytest.mark.parametrize("ending", ["", "libc.dlclose(c_void_p(p._handle)); os._exit(0)"])
def test_lazily_bound_deepbind_plugin_is_a_gap_even_if_no_call_is_seen(ending, tmp_path):
    code = f"""
    CDLL(hip.name); libc.dlopen.restype = c_void_p
    path = os.environ["BUILD_DIR"] + "/tests/loader/libplugin.so"
    p = CDLL(path, handle=libc.dlopen(path.encode(), os.RTLD_DEEPBIND | os.RTLD_LAZY))
    p.oom(); {ending}
    """
    assert recorded(code, tmp_path)[1].causes == ["deepbind"]


def test_test_name_follows_putenv_and_unsetenv(tmp_path):
    code = """
    text = ctypes.create_string_buffer(b"PYTEST_CURRENT_TEST=a.py::first (call)")
    libc.putenv(text); libc.setenv(b"PYTEST_CURRENT_TEST", b"a.py::other (call)", 0)
    oom(); ok(); libc.unsetenv(b"PYTEST_CURRENT_TEST"); answer(get())
    """
    [finding] = recorded(code, tmp_path)[1]["findings"]
    assert (finding["origin"]["test"], finding["reader"]["test"]) == ("a.py::first", None)


def test_grandchild_inherits_a_long_history(tmp_path):
    code = """
    oom(); ok()
    for test in range(3000): os.environ["PYTEST_CURRENT_TEST"] = str(test); peek()
    if os.fork() == 0:
        if os.fork() == 0: answer(get()); os._exit(0)
        os.wait(); os._exit(0)
    os.wait(); get()
    """
    _, document = recorded(code, tmp_path)
    assert (document["processes"], document.causes, document.counts) == (2, [], [("stale", 1)])


# No package of a release after 7.2 is at hand, so these run on a mock of one.
FUTURE = BUILD / "tests/preload/future_client"


@pytest.mark.parametrize("steps", ["F", "FP", "FSPPG", "FEG", "FFSGE", "USPG", "FGUSEG"])
@pytest.mark.parametrize("log", ["off", "calls"])
def test_debuggers_hook_fires_as_often_as_without_the_library_on_a_mock(steps, log, tmp_path):
    bare = answers(run([FUTURE, steps]))
    assert bare[-1] > 0
    assert answers(run([FUTURE, steps], preloaded(record_dir=tmp_path, log=log))) == bare


@pytest.mark.parametrize("mode", ["native", "sticky", "legacy"])
@pytest.mark.parametrize("before", ["", "FG"])
def test_failure_of_an_unknown_function_lies_between_two_seen_calls_on_a_mock(mode, before, tmp_path):
    run([FUTURE, f"{before}DUSDG"], preloaded(record_dir=tmp_path, mode=mode), check=True)
    process, document = report(tmp_path)
    [finding] = document["findings"]
    assert (finding["error"], finding["origin"]["call"]) == ("hipErrorInvalidValue", "hipSetDevice")
    assert "hipDeviceSynchronize" in process.stderr
    assert document.causes == ["unknown-function"]


@pytest.mark.parametrize("settings", [{}, {"mode": "sticky"}, {"memory_limit": "1G"}], ids=str)
def test_failure_that_sets_only_the_last_calls_slot_on_a_mock(settings, tmp_path):
    for steps in ["MG", "MEEG", "MSEG", "MPE", "FMEG", "FMSPMGE"]:
        assert (
            answers(run([FUTURE, steps], preloaded(log="off", **settings)))[:-1]
            == answers(run([FUTURE, steps]))[:-1]
        ), steps
    run([FUTURE, "FMSG"], preloaded(record_dir=tmp_path, **settings), check=True)
    [finding] = report(tmp_path)[1]["findings"]
    assert (finding["kind"], finding["error"]) == ("stale", "hipErrorInvalidDevice")


def test_unknown_function_that_is_only_looked_up_is_a_gap_on_a_mock(tmp_path):
    recorded(f"CDLL('{FUTURE.parent}/libfuture_runtime.so').hipTeleport()", tmp_path)
    assert report(tmp_path)[1].causes == ["unknown-function"]
