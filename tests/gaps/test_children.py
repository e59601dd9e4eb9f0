"""A child that is started where hiperr cannot follow is a gap if it has to do with HIP, and only then."""

import os
import shutil
import sys

import pytest
from gaps.gate import GATE
from support.harness import BUILD, LIBRARY, SOFT_GPU, preloaded, run, runtime_folder
from support.programs import compile_c, ctest_project
from support.reports import read_report

STARTER = BUILD / "tests/gaps/starter"
BARE = f"env -i LD_PRELOAD={SOFT_GPU}"
WAYS = ["execl", "execle", "execlp", "execv", "execve", "execveat", "execvp", "execvpe", "fexecve", "vfork"]
WAYS += ["posix_spawn", "posix_spawnp", "system", "popen"]
STATIC_LAUNCHER = """int execve(const char *, char *const *, char *const *);
int main(int count, char **words) { return execve(words[1], words + 1, words + count); }"""

# Reads a stale error a moment after the process that its argument names has gone.
LATE_READER = """#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
int hipSetDevice(int), hipGetLastError(void);
int main(int count, char **words) {
  if (hipSetDevice(99) && !hipSetDevice(0)) write(1, "\\n", 1);
  while (kill(atoi(words[1]), 0) == 0) usleep(1000);
  usleep(100000);
  _exit(hipGetLastError());
}"""


def test_an_emptied_environment(gate):
    script = f"./program; {BARE} ./program stale; true"
    gate.assert_gap(gate.shell(script), "unfollowed", "in program:", "LD_PRELOAD")
    assert gate.shell(script, "--allow-gaps") == 0
    assert gate.shell(f"./program stale; {script}") == 9


def test_a_ctest_test_that_sets_ld_preload(gate):
    ctest = ctest_project(gate.folder, good=["./program"], bad=["./program", "stale"])
    with open(gate.folder / "CTestTestfile.cmake", "a") as tests:
        tests.write(f"set_tests_properties(bad PROPERTIES ENVIRONMENT LD_PRELOAD={SOFT_GPU})\n")
    gate.assert_gap(gate.hiperr("run", *GATE, "--", *ctest), "unfollowed", "in program:")


@pytest.mark.parametrize("change", ["-u HIPERR_RECORD_DIR", "HIPERR_RECORD_DIR=$PWD/elsewhere"])
def test_records_that_go_elsewhere(gate, change):
    assert gate.shell(f"./program; env {change} ./program stale") == 125
    assert "it uses HIP, and was started without this run's HIPERR_RECORD_DIR" in gate.stderr


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_start_a_program_is_seen(gate, way):
    program = compile_c(gate.folder / "loads", 'char *volatile name = "libamdhip64.so"; int main(void) {}')
    status = gate.shell(f"./program; {STARTER} {way} 1 {program}")
    gate.assert_gap(status, "unfollowed", "loads")


@pytest.mark.parametrize("way", WAYS)
def test_watching_changes_nothing_for_parent_or_child(way, tmp_path):
    show = tmp_path / "show"
    show.write_text('#!/bin/sh\necho "$@" "$KEPT" "${LD_PRELOAD-none}" "${HIPERR_RECORD_DIR-none}"\n')
    show.chmod(0o755)
    result = run([STARTER, way, 15, show], preloaded(record_dir=tmp_path))
    assert (result.returncode, result.stdout, result.stderr) == (0, "one two 1 none none\n" * 15, "")


@pytest.mark.parametrize("way", ["posix_spawn", "posix_spawnp", "execvp", "execv"])
def test_a_file_that_is_no_program_is_treated_as_without_hiperr(way, tmp_path):
    (tmp_path / "text").write_text("echo a shell ran this\n")
    (tmp_path / "text").chmod(0o755)
    bare, watched = (run([STARTER, way, 1, tmp_path / "text"], env) for env in ({}, preloaded()))
    assert (watched.returncode, watched.stdout) == (bare.returncode, bare.stdout)


def test_hip_through_a_library(gate):
    source = "int hipInit(int); int start(void) { return hipInit(0); }"
    compile_c(gate.folder / "libuser.so", source, "-shared", "-fPIC", "-lamdhip64")
    source = "int start(void); int main(void) { return start(); }"
    compile_c(gate.folder / "indirect", source, f"-L{gate.folder}", "-luser")
    gate.assert_gap(gate.shell(f"./program; {BARE} LD_LIBRARY_PATH=. ./indirect"), "unfollowed", "indirect")


@pytest.mark.parametrize(
    "child",
    [
        "sh -c './program stale; true'",
        "timeout 60 ./program",
        "PATH=$PWD program",
        "/lib64/ld-linux-x86-64.so.2 ./program",
    ],
)
def test_hip_behind_a_wrapper(gate, child):
    gate.assert_gap(gate.shell(f"./program; {BARE} {child}"), "unfollowed", "uses HIP")


@pytest.mark.parametrize(
    "child",
    [
        "./script.sh",
        "sh script.sh",
        "sh -c '. ./script.sh'",
        "sh -c 'name=gram; test -x ./pro$name'",
        "timeout 60 ./script.sh",
        f"{sys.executable} -c pass",
    ],
)
def test_code_that_cannot_be_read_is_a_gap_however_soon_it_ends(gate, child):
    (gate.folder / "script.sh").write_text("#!/bin/sh\n")
    (gate.folder / "script.sh").chmod(0o755)
    gate.assert_gap(gate.shell(f"./program; {BARE} {child}"), "unfollowed", "may run any code")


def test_a_plugin_that_is_named_to_its_host(gate):
    compile_c(gate.folder / "plugin.so", "", "-shared", "-Wl,--no-as-needed", "-lamdhip64")
    source = "void *dlopen(char *, int); int main(int count, char **words) { dlopen(words[1], 1); }"
    compile_c(gate.folder / "host", source)
    gate.assert_gap(
        gate.shell(f"./program; {BARE} ./host ./plugin.so"), "unfollowed", "leads to", "plugin.so"
    )


def test_hip_that_no_note_or_file_tells_of_is_seen_while_it_runs(gate):
    """Nothing is preloaded into a static launcher, so it drops the library unnoticed."""
    compile_c(gate.folder / "launcher", STATIC_LAUNCHER, "-static")
    source = "unsigned sleep(unsigned); int main(void) { return sleep(2); }"
    compile_c(gate.folder / "child", source, "-Wl,--no-as-needed", "-lamdhip64")
    gate.assert_gap(gate.shell("./program; ./launcher ./child"), "unfollowed", "in child:", "loaded HIP")


def test_a_program_that_is_gone_cannot_be_cleared(gate):
    status = gate.shell(f"./program; cp program copy; {BARE} ./copy stale; rm copy")
    gate.assert_gap(status, "unfollowed", "in copy:", "is gone")


def test_children_without_hip_are_no_gap(gate):
    (gate.folder / "main.c").write_text("int hipInit(int); int main(void) { return hipInit(0); }")
    runtime = runtime_folder("5") / "libamdhip64.so"
    children = [
        "/bin/true",
        "sh -c 'echo program; ls / | sort'",
        "ls ./program",
        "cp ./program ./copy",
        "/sbin/ldconfig -p",
        "zcat --version",
        f"PATH=/usr/bin gcc main.c -o ./built {runtime}",
        f"PATH=/usr/bin sh -c 'gcc -shared -o ./libbuilt.so {runtime}'",
        "./absent",
        "absent",
    ]
    gate.assert_green(gate.shell("".join(f"env -i {child}; " for child in children) + "./program"), 1)


def test_the_gap_is_kept_for_a_later_report(gate):
    gate.shell(f"./program; {BARE} ./program", "--record-dir", "records")
    (gate.folder / "program").rename(gate.folder / "moved")
    gate.assert_gap(gate.hiperr("report", "--error-exitcode", 9, "records"), "unfollowed", "it uses HIP")


def test_the_library_notes_children_without_a_launcher(gate):
    settings = preloaded(record_dir="records") | {"LD_PRELOAD": f"{LIBRARY}:{SOFT_GPU}"}
    run(["sh", "-c", "./program"], settings, cwd=gate.folder)
    gate.assert_green(gate.hiperr("report", "--error-exitcode", 9, "records"), 1)
    run(["sh", "-c", f"{BARE} ./program"], settings, cwd=gate.folder)
    gate.assert_gap(gate.hiperr("report", "--error-exitcode", 9, "records"), "unfollowed")


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file to another user")
def test_a_setuid_program(gate):
    program = shutil.copy(gate.folder / "program", gate.folder / "privileged")
    os.chown(program, 1, -1)
    os.chmod(program, 0o4755)
    gate.assert_gap(gate.shell("./program; ./privileged; true"), "unfollowed", "setuid")


def test_a_child_that_ends_soon_after_the_command_is_waited_for(gate):
    compile_c(gate.folder / "late", LATE_READER, "-lamdhip64")
    assert gate.shell("exec 2>/dev/null; mkfifo ready; ./late $$ >ready & read line <ready") == 9
    assert read_report(gate.report).causes == []


@pytest.mark.parametrize("command", ["run", "compare"])
@pytest.mark.parametrize(
    "child",
    [
        "(read line <gate; ./program stale)",
        f"setsid {sys.executable} -c \"import ctypes; ctypes.CDLL('libamdhip64.so'); open('gate')\"",
    ],
    ids=["shell", "own session"],
)
def test_a_child_that_outlives_the_command(gate, command, child):
    os.mkfifo(gate.folder / "gate")
    status = gate.shell(f"./program; exec >/dev/null 2>&1; {child} &", command=command)
    os.close(os.open(gate.folder / "gate", os.O_RDWR))  # lets it end
    gate.assert_gap(status, "outlived", "still running")


def test_a_daemon_without_hip_is_no_gap(gate):
    os.mkfifo(gate.folder / "gate")
    status = gate.shell("./program; cat gate >/dev/null 2>&1 &")
    os.close(os.open(gate.folder / "gate", os.O_WRONLY))
    gate.assert_green(status, 1)


@pytest.mark.parametrize("place", ["program", "library"])
def test_a_static_cuda_runtime_beside_a_followed_program(gate, place):
    kernels = '__attribute__((section(".nvFatBinSegment"))) int kernels = 1;'
    library = compile_c(gate.folder / "libkernels.so", kernels, "-shared")
    source, flags = (kernels, []) if place == "program" else ("", ["-Wl,--no-as-needed", library])
    compile_c(gate.folder / "cuda", source + "int main(void) {}", "-s", *flags)
    gate.assert_gap(gate.shell("./program; ./cuda"), "static-runtime", "in cuda:", "-cudart shared")
