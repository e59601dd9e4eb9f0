"""Records that are not made, or do not reach the report whole."""

import json
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from gaps.gate import GATE, PROGRAM
from support.harness import BUILD, HIPERR, require, run, start
from support.programs import compile_c

AS_ROOT = pytest.mark.skipif(os.getuid() != 0, reason="only root can turn into another user")
REPORT = ["report", "--error-exitcode", 9]
FORKS = """
import ctypes, os, resource
hip = ctypes.CDLL("libamdhip64.so")
hip.hipInit(0)
if os.fork() == 0:
    {hindrance}
    hip.hipSetDevice(99); hip.hipGetDevice(ctypes.byref(ctypes.c_int())); hip.hipGetLastError()
    os._exit(0)
assert os.wait()[1] == 0
"""
# Does to its command what bwrap --unshare-all --tmpfs /tmp does to the record folder.
SANDBOX = """#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>
int main(int count, char **words) {
  return unshare(CLONE_NEWNS | CLONE_NEWIPC) || mount("", "/", "", MS_REC | MS_PRIVATE, "") ||
         (getenv("HIPERR_RECORD_DIR") && mount("", "records", "tmpfs", MS_RDONLY, "")) ||
         execv(words[1], words + 1);
}"""


@pytest.mark.parametrize(
    ("hindrance", "cause"),
    [
        ("resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))", "Too many open files"),
        pytest.param("os.setuid(65534)", "Permission denied", marks=AS_ROOT),
    ],
    ids=["no descriptor", "no permission"],
)
def test_a_forked_child_that_cannot_record(gate, hindrance, cause):
    command = [sys.executable, "-c", FORKS.format(hindrance=hindrance)]
    gate.assert_gap(gate.hiperr("run", *GATE, "--record-dir", "records", "--", *command), "unrecorded", cause)
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "unrecorded", cause)


def test_a_forked_child_with_no_room(gate):
    code = FORKS.format(hindrance="resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))")
    assert gate.hiperr("run", *GATE, "--", sys.executable, "-c", code) == 125
    assert "could not record: File too large" in gate.stderr


def test_a_child_whose_note_cannot_be_written(gate):
    gate.assert_gap(gate.shell("./program; ulimit -f 0; env -i true"), "unrecorded", "in true:")


@pytest.mark.parametrize("command", ["run", "compare"])
@pytest.mark.parametrize(
    ("what", "cause"), [("", "folder-removed"), ("/*", "folder-removed"), ("/*.hiperr", "missing-records")]
)
def test_a_removed_folder(gate, command, what, cause):
    status = gate.shell(f"./program stale; rm -r $HIPERR_RECORD_DIR{what}; ./program", command=command)
    gate.assert_gap(status, cause, "removed")


@pytest.fixture
def public_tree():
    """A copy of hiperr and a gate's folder that every user can read."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, Path(name, part))
        shutil.copy(PROGRAM, name)
        yield Path(name)


@AS_ROOT
def test_a_command_that_turns_into_another_user(public_tree):
    setpriv = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", public_tree / PROGRAM.name]
    launcher = [public_tree / "bin" / HIPERR.name, "run", *GATE, "--"]
    assert run([*launcher, *setpriv]).returncode == 0
    assert run([*launcher, *setpriv, "stale"]).returncode == 9
    (public_tree / "lib").chmod(0o700)
    hidden = run([*launcher, *setpriv, "stale"])
    assert hidden.returncode == 125
    assert "cannot read hiperr's library" in hidden.stderr


def test_a_binary_that_is_gone(gate):
    assert gate.shell("./program lose") == 9
    status = gate.shell("cp program copy; ./copy lose; rm copy; true")
    gate.assert_gap(status, "missing-binary", "copy")


@pytest.mark.parametrize("folders", ["ab", "aa"], ids=["two folders", "one folder"])
def test_an_idle_shard(gate, folders):
    gate.shell("./program", "--record-dir", folders[0])
    gate.assert_green(gate.hiperr(*REPORT, folders[0]), 1)
    gate.shell("echo nothing to do", "--record-dir", folders[1])
    gate.assert_gap(gate.hiperr(*REPORT, *set(folders)), "idle", "echo nothing to do")
    assert gate.hiperr(*REPORT, "--allow-gaps", *set(folders)) == 0


def test_a_shard_that_has_lost_a_record_file(gate):
    assert gate.shell("./program; ./program", "--record-dir", "records") == 0
    next((gate.folder / "records").rglob("*.hiperr")).unlink()
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "missing-records", "1 of the 2 record files")


@pytest.mark.skipif(Path("/dev/kfd").exists(), reason="this machine has a GPU")
def test_a_run_or_a_shard_without_a_gpu(gate):
    broken = ["--", "./program", "lose"]
    status = gate.hiperr("run", "--error-exitcode", 9, "--record-dir", "records", *broken)
    gate.assert_gap(status, "no-gpu", "--soft-gpu")
    gate.assert_gap(gate.hiperr("compare", *broken), "no-gpu")
    gate.assert_green(gate.shell("./program", "--record-dir", "records"), 1)
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "no-gpu")


def test_an_empty_folder_is_an_idle_shard(gate):
    gate.shell("./program", "--record-dir", "a")
    (gate.folder / "empty").mkdir()
    gate.assert_gap(gate.hiperr(*REPORT, "a", "empty"), "idle", "empty")
    assert gate.hiperr(*REPORT, "--allow-gaps", "empty") == 125


def test_an_idle_run_inside_another_is_no_shard(gate):
    gate.assert_green(gate.shell(f"./program; {HIPERR} run true", "--record-dir", "records"), 1)
    gate.assert_green(gate.hiperr(*REPORT, "records"), 1)


def test_the_gap_of_a_run_inside_another_is_the_outer_ones_too(gate):
    gate.assert_gap(gate.shell(f"./program; {HIPERR} run env -i ./program; true"), "unfollowed")


def test_a_shard_whose_launcher_was_killed(gate):
    script = "./program; echo; exec sleep 100"
    launcher = start("run", "--soft-gpu", "--record-dir", "records", "sh", "-c", script, cwd=gate.folder)
    launcher.stdout.readline()
    launcher.kill()
    launcher.communicate(timeout=20)
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "unfinished", "was killed")


def test_a_command_that_was_cut_short_is_said_to_be(gate):
    assert gate.shell("./program; kill $$", "--record-dir", "records") == -signal.SIGTERM
    assert "cut short by signal 15" in gate.stderr.splitlines()[-1]
    gate.hiperr("report", "records")
    assert "cut short by signal 15" in gate.stderr.splitlines()[-1]


def entry_offsets(records):
    return [at for at in range(0, len(records), 8) if records[at : at + 4] == b"ENTY"]


@pytest.mark.parametrize("entries", [1, 3])
@pytest.mark.parametrize("damage", ["zeroed", "cut"])
def test_a_record_file_that_lacks_its_last_entries(gate, damage, entries):
    assert gate.shell("./program stale", "--record-dir", "records") == 9
    (path,) = (gate.folder / "records").rglob("*.hiperr")
    records = path.read_bytes()
    kept = records[: entry_offsets(records)[-entries]]
    path.write_bytes(kept.ljust(len(records), b"\0") if damage == "zeroed" else kept)
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "damaged-records", path.name)


def test_the_stored_summary_of_a_run_keeps_opening(gate):
    gate.shell("./program", "--record-dir", "records")
    (summary,) = (gate.folder / "records").rglob("hiperr-run.json")
    gap = {"cause": "outlived", "program": "/bin/server", "text": "it went on"}
    summary.write_text(json.dumps({"version": 1, "command": "make", "finished": True, "gaps": [gap]}))
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "outlived", "in server: it went on")
    summary.write_text(json.dumps({"version": 2, "finished": True}))
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "newer-records")
    summary.write_text('{"version": 1, "comm')
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "unfinished")


@AS_ROOT
def test_a_sandbox_with_a_private_tmp_and_no_shared_memory(gate):
    compile_c(gate.folder / "sandbox", SANDBOX)
    require(run([gate.folder / "sandbox", "/bin/true"]).returncode == 0, "the right to make namespaces")
    assert gate.shell("./program; ./sandbox /bin/true", "--record-dir", "records") == 0
    gate.assert_gap(
        gate.shell(f"./program; ./sandbox {PROGRAM} stale", "--record-dir", "records"),
        "unrecorded",
        "in a sandbox",
    )


def test_a_shard_that_never_started(gate):
    def shard(index):
        return {"CI_NODE_INDEX": index, "CI_NODE_TOTAL": 2}

    for _ in range(2):
        gate.shell("./program", "--record-dir", "records", env=shard(1))
    gate.assert_gap(gate.hiperr(*REPORT, "records"), "missing-shard", "only 1 of the 2")
    gate.assert_green(gate.hiperr(*REPORT, "records", env=shard(1)), 2)
    gate.shell("./program", "--record-dir", "others", env=shard(2))
    gate.assert_green(gate.hiperr(*REPORT, "records", "others"), 3)


def test_no_calls_come_with_their_reason(gate):
    gate.assert_gap(gate.shell("true"), "no-calls", "no program that the command started")
    compile_c(gate.folder / "idle", "int main(void) {}", "-Wl,--no-as-needed", "-lamdhip64")
    gate.assert_gap(gate.hiperr("run", *GATE, "./idle"), "no-calls", "in idle:", "made no call")
    library = compile_c(gate.folder / "libgone.so", "", "-shared")
    compile_c(gate.folder / "broken", "int main(void) {}", "-Wl,--no-as-needed", "-lamdhip64", library)
    library.unlink()
    gate.assert_gap(gate.hiperr("run", *GATE, "./broken"), "no-calls", "cannot start it", "libgone.so")
    assert run([HIPERR, "doctor", gate.folder / "broken"]).returncode == 1
