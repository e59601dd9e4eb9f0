"""A program that runs well bare runs the same under the library."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.harness import BUILD, LIBRARY, answers, hiperr, on, preloaded, run, script
from support.programs import compile_c
from support.reports import report

PLUGIN = BUILD / "tests/loader/libplugin.so"
both_ends = pytest.mark.parametrize("runtime", ["5", "7"])
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give up its privileges")


def harm(runtime, way, folder, plugin=PLUGIN, **settings):
    env = preloaded(**{"record_dir": folder, "log": "off"} | settings)
    return run(on(runtime, "tests/preload/harm", way, plugin), env)


@both_ends
@pytest.mark.parametrize("way", ["setenv", "fork-in-list", "fork-in-dlopen", "cancel"])
def test_threads_forks_and_signals(runtime, way, tmp_path):
    result = harm(runtime, way, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert report(tmp_path)[1].causes == []


# HIP 5.2 hangs in this by itself, on a lock of its own.
def test_failures_in_signal_handlers(tmp_path):
    test_threads_forks_and_signals("7", "signals", tmp_path)


@both_ends
def test_dlsym_inside_the_loaders_list_while_another_thread_calls(runtime, tmp_path):
    assert harm(runtime, "dlsym-in-list", tmp_path, legacy_for="libold*").returncode == 0


@both_ends
def test_constructor_waits_for_a_thread_that_fails(runtime, tmp_path):
    plugin = BUILD / "tests/preload/libwaiting_plugin.so"
    assert harm(runtime, "constructor", tmp_path, plugin, legacy_for="*", log="errors").returncode == 0


@both_ends
@pytest.mark.parametrize(
    "settings", [{"legacy_for": "libplug[i]n*"}, {"log": "errors", "log_file": "/dev/full"}]
)
def test_environment_is_not_read_after_the_start(runtime, settings, tmp_path):
    assert harm(runtime, "no-environment", tmp_path, **settings).returncode == 0


def test_fork_handler_that_waits_for_a_thread_which_fails(tmp_path):
    assert harm("7", "fork-handler", tmp_path).returncode == 0


@pytest.mark.parametrize("log_file", ["", "/dev/full"])
def test_failure_is_recorded_and_logged_on_a_small_stack(log_file, tmp_path):
    result = harm("7", "small-stack", tmp_path, log="errors", log_file=log_file)
    assert result.returncode == 0
    assert "hipSetDevice = hipErrorInvalidDevice" in result.stderr


def test_exec_on_a_small_stack(tmp_path):
    assert harm("7", "small-exec", tmp_path).returncode == 0
    [notes] = tmp_path.glob("*.children")
    assert b"P/bin/true" in notes.read_bytes()


def test_javas_handler_of_sigbus_stays_in_place_on_a_mock(tmp_path):
    source = """#include <signal.h>
    void JVM_handle_linux_signal(int signal) {}
    void install(void) { signal(SIGBUS, JVM_handle_linux_signal); }
    int is_in_place(void) { return signal(SIGBUS, SIG_DFL) == JVM_handle_linux_signal; }"""
    java = compile_c(tmp_path / "libjvm.so", source, "-shared", "-fPIC")
    code = f"java = CDLL('{java}'); java.install(); ok(); answer(java.is_in_place())"
    assert answers(script("7", code, preloaded(record_dir=tmp_path))) == [1]


@pytest.mark.parametrize(("way", "status"), [("own-sigbus", 0), ("fatal-sigbus", -signal.SIGBUS)])
def test_sigbus_of_the_programs_own_goes_where_it_would(way, status, tmp_path):
    assert harm("7", way, tmp_path).returncode == status


def test_python_changes_its_environment_while_a_thread_fails(tmp_path):
    code = """
    import threading
    def fail():
        while not done: assert hip.hipSetDevice(99) == get()
    ok(); done = False; thread = threading.Thread(target=fail); thread.start()
    for number in range(4000): os.environ[f"V{number}"] = os.environ["PYTEST_CURRENT_TEST"] = str(number)
    done = True; thread.join(); answer(1)
    """
    assert answers(script("7", code, preloaded(record_dir=tmp_path))) == [1]


def test_record_file_that_is_cut_under_the_process(tmp_path):
    code = f"""
    for _ in range(2): oom(); get()
    for name in os.listdir("{tmp_path}"): os.truncate("{tmp_path}/" + name, 0)
    for _ in range(2): oom(); ok(); answer(get())
    """
    assert answers(script("7", code, preloaded(record_dir=tmp_path, log="off"))) == [2, 2]
    # A later stack can lie in a module whose entry was cut off, and then its code cannot be read.
    assert report(tmp_path)[1].causes in (["damaged-records"], ["damaged-records", "unread-code"])


@both_ends
def test_log_into_a_closed_pipe(runtime):
    reading, writing = os.pipe()
    os.close(reading)
    command = on(runtime, "tests/preload/repeat", 1, 0)
    env = os.environ | preloaded(mode="sticky", log="errors", typo="1")
    assert subprocess.run(list(map(str, command)), env=env, stderr=writing).returncode == 0
    os.close(writing)


def test_log_leaves_a_pending_sigpipe_to_the_program():
    code = """
    import signal, threading
    signal.signal(signal.SIGPIPE, signal.SIG_DFL); signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
    reading, writing = os.pipe(); os.close(reading); os.dup2(writing, 2)
    oom(); answer(len(signal.sigpending()))
    signal.pthread_kill(threading.get_ident(), signal.SIGPIPE)
    oom(); answer(len(signal.sigpending()))
    """
    assert answers(script("7", code, preloaded(log="errors"))) == [0, 1]


def test_log_stays_out_of_the_file_that_takes_the_number_of_a_closed_stderr(tmp_path):
    code = f"""from support.hip_script import *
answer(os.open('{tmp_path}/own', os.O_WRONLY | os.O_CREAT)); oom()"""
    launch, *rest = on("7", sys.executable, "-c", code)
    command = ["sh", "-c", '"$@" 2>&-', "sh", launch, "--preload", LIBRARY, *rest]
    env = {"HIPERR_LOG": "errors", "PYTHONPATH": Path(__file__).parent.parent}
    assert answers(run(command, env)) == [2]
    assert (tmp_path / "own").read_text() == ""


def test_log_file_at_the_limit_of_file_size(tmp_path):
    command = ["prlimit", "--fsize=1000", *on("7", "tests/preload/repeat", 100, 0)]
    assert run(command, preloaded(log="errors", log_file=tmp_path / "log")).returncode == 0


def test_program_with_little_address_space_to_spare_is_recorded(tmp_path):
    code = """
    import resource
    ok()
    if os.fork() == 0:
        used = int(open("/proc/self/statm").read().split()[0]) * 4096
        resource.setrlimit(resource.RLIMIT_AS, (used + 8 * MiB,) * 2)
        answer(hip.hipSetDevice(99), get()); os._exit(0)
    os.wait()
    """
    result = script("7", code, preloaded(record_dir=tmp_path))
    assert (answers(result), result.stderr) == ([101, 101], "")


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@as_root
def test_program_that_gives_up_its_privileges(public_folder):
    for file in LIBRARY, BUILD / "lib/hiperr/softgpu/libhsa-runtime64.so.1", BUILD / "tests/preload/repeat":
        shutil.copy(file, public_folder)
    env = preloaded(mode="sticky", log="errors", record_dir=public_folder, log_file=public_folder / "log")
    env |= {"LD_PRELOAD": public_folder / LIBRARY.name, "LD_LIBRARY_PATH": public_folder}
    drop = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    result = run([*drop, public_folder / "repeat", 1, 0], env)
    assert result.returncode == 0
    assert result.stderr.count("Permission denied") == 2


def test_child_without_a_descriptor_to_spare_goes_on_and_the_launcher_hears_of_it():
    code = """from support.hip_script import *; import resource
ok()
if os.fork() == 0:
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0)); ok(); os._exit(7)
answer(os.waitstatus_to_exitcode(os.wait()[1]))"""
    env = {"PYTHONPATH": Path(__file__).parent.parent}
    result = hiperr("run", "--error-exitcode", 9, "--", *on("7", sys.executable, "-c", code), env=env)
    assert (result.stdout, result.returncode) == ("[7]\n", 125)
    assert "gap: " in result.stderr


def test_program_with_its_own_asan_options(tmp_path):
    run(
        ["cc", "-fsanitize=address", "-x", "c", "-", "-o", tmp_path / "app"],
        input="int main() {}",
        check=True,
    )
    result = run([tmp_path / "app"], preloaded() | {"ASAN_OPTIONS": "detect_leaks=0"})
    assert (result.returncode, result.stderr) == (0, "")


# Valgrind's leak check reads every word that is mapped as readable, and survives a SIGBUS on each.
def test_no_readable_page_lies_past_the_end_of_the_record_file(tmp_path):
    code = """
    for test in range(5000): os.environ["PYTEST_CURRENT_TEST"] = str(test); hip.hipSetDevice(99); get()
    for line in open("/proc/self/maps"):
        span, access, offset, *_, path = line.split()
        if path.endswith(".hiperr") and access.startswith("r"):
            start, end = (int(address, 16) for address in span.split("-"))
            answer(int(offset, 16) + end - start - os.path.getsize(path))
    """
    excesses = answers(script("7", code, preloaded(record_dir=tmp_path)))
    assert max(excesses) < 4096
    assert len(excesses) > 1
