"""A signal reaches the command once, however it is sent, and the command's end becomes the launcher's."""

import os
import pty
import signal
import subprocess
from functools import partial

import pytest
from support.harness import BUILD, HIPERR, checked, hiperr, on, run, shell_words, slow, start, wait_until_gone
from support.programs import allocations
from support.reports import read_report

COUNTER = BUILD / "tests/cli/count_signals"
SIGNALS = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGTERM]


def start_counter(*args, **options):
    launcher = start("run", f"./{COUNTER.name}", *args, cwd=COUNTER.parent, **options)
    launcher.stdout.readline()
    assert_no_other_signal_came(launcher)
    return launcher


def assert_no_other_signal_came(launcher):
    """The launcher takes lower numbers first, so a repeat of any of SIGNALS would come before this one."""
    launcher.send_signal(signal.SIGWINCH)
    assert int(launcher.stdout.readline()) == signal.SIGWINCH


def end_counter(launcher):
    launcher.send_signal(signal.SIGUSR2)
    assert (launcher.communicate(timeout=20)[0], launcher.returncode) == ("", 0)


def assert_not_passed_on(launcher, number, send):
    """The launcher is held until the command has taken its copy, or a second one could merge with it."""
    launcher.send_signal(signal.SIGSTOP)
    send()
    assert int(launcher.stdout.readline()) == number
    launcher.send_signal(signal.SIGCONT)
    assert_no_other_signal_came(launcher)


@pytest.mark.parametrize(("kill", "args"), [(os.kill, []), (os.killpg, ["--own-group"])])
def test_a_signal_that_only_the_launcher_gets_arrives_once(kill, args):
    launcher = start_counter(*args)
    for number in SIGNALS:
        kill(launcher.pid, number)
        assert int(launcher.stdout.readline()) == number
        assert_no_other_signal_came(launcher)
    end_counter(launcher)


def test_a_signal_to_the_group_arrives_once():
    launcher = start_counter()
    for number in SIGNALS:
        assert_not_passed_on(launcher, number, partial(os.killpg, launcher.pid, number))
    end_counter(launcher)


def test_control_c_arrives_once():
    keyboard, terminal = pty.openpty()
    # The first terminal that a session's leader opens becomes the session's.
    launcher = start_counter(preexec_fn=lambda: os.open(os.ttyname(terminal), os.O_RDWR))
    assert_not_passed_on(launcher, signal.SIGINT, partial(os.write, keyboard, b"\x03"))
    end_counter(launcher)


def test_only_the_launcher_answers_to_its_name():
    launcher = start_counter()
    children = run(["ps", "-o", "comm=,args=", "--ppid", launcher.pid]).stdout.splitlines()
    end_counter(launcher)
    assert ["hiperr" in child for child in children] == [False, False]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE, signal.SIGSEGV])
def test_death_by_signal_is_passed_on_after_the_report(number, tmp_path):
    script = f"{shell_words(allocations('stale'))}; ulimit -c 0; kill -{int(number)} $$"
    assert hiperr("run", "--json", tmp_path / "r", "sh", "-c", script).returncode == -number
    assert read_report(tmp_path / "r").kinds == ["stale"]


def test_the_command_does_not_outlive_a_killed_launcher(tmp_path):
    launcher = start("run", COUNTER, env={"TMPDIR": tmp_path})
    command = int(launcher.stdout.readline())
    launcher.kill()
    launcher.communicate(timeout=20)
    wait_until_gone(command)


def test_ignored_and_blocked_signals_are_inherited_unchanged():
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    launched = run([HIPERR, "run", *show], preexec_fn=prepare)
    assert (launched.returncode, launched.stdout) == (0, run(show, preexec_fn=prepare).stdout)


@pytest.mark.parametrize("command", ["compare", "explore"])
def test_an_interrupt_ends_repeated_runs_and_their_children(command, tmp_path):
    launcher = start(command, "sh", "-c", "sleep 100 & echo $!; wait", env={"TMPDIR": tmp_path})
    grandchild = int(launcher.stdout.readline())
    launcher.send_signal(signal.SIGINT)
    assert launcher.communicate(timeout=20)[0] == ""
    assert launcher.returncode == -signal.SIGINT
    wait_until_gone(grandchild)
    assert list(tmp_path.iterdir()) == []


def test_a_timeout_ends_all_descendants_and_still_reports(tmp_path):
    script = f"{shell_words(allocations('stale'))}; setsid sleep 100 & echo $!; trap '' TERM; sleep 100"
    result = hiperr("run", "--timeout", 3, "--", "sh", "-c", script)
    assert result.returncode == 124
    assert "stale hipErrorOutOfMemory" in result.stderr
    assert "cut short by a timeout after 3 s" in result.stderr.splitlines()[-1]
    wait_until_gone(int(result.stdout.split()[-1]))


def test_a_gates_own_status_beats_that_of_a_timeout():
    assert hiperr("run", "--timeout", 0.1, "--error-exitcode", 9, "sleep", 100).returncode == 125


@pytest.mark.parametrize("command", ["run", "compare", "explore"])
def test_ctrl_c_still_gives_the_report(command):
    script = f"{shell_words(allocations('stale'))} >/dev/null; echo; exec sleep 100"
    launcher = start(command, "--", "sh", "-c", script, stderr=subprocess.PIPE)
    launcher.stdout.readline()
    os.killpg(launcher.pid, signal.SIGINT)
    text = launcher.communicate(timeout=60)[1]
    assert launcher.returncode == -signal.SIGINT
    assert "stale hipErrorOutOfMemory" in text
    assert "cut short by signal 2" in text


@slow
def test_a_timeout_names_the_call_and_the_kernel_that_were_running(tmp_path):
    source = """#include <hip/hip_runtime.h>
    __global__ void spin(volatile int *done) { while (!*done) {} }
    int main() {
      int *done;
      if (hipMalloc(&done, 4) || hipMemset(done, 0, 4)) return 2;
      spin<<<1, 1>>>(done);
      return hipDeviceSynchronize();
    }"""
    (tmp_path / "waits.hip").write_text(source)
    checked(["hipcc", "--offload-arch=gfx90a", "-g", "waits.hip", "-o", "waits"], cwd=tmp_path)
    result = hiperr("run", "--timeout", 5, *on("7", tmp_path / "waits"))
    assert result.returncode == 124
    assert "hipDeviceSynchronize at waits.hip:7 was running" in result.stderr
    assert "spin, launched at waits.hip:6" in result.stderr
