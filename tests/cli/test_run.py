"""hiperr run and hiperr report, around the command that they follow."""

import os
import subprocess

import pytest
from support.harness import BUILD, HIPERR, RUNTIMES, hiperr, on, run, shell_words
from support.programs import allocations, ctest_project
from support.reports import read_report


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize(("mode", "status"), [("legacy", 0), ("sticky", 1)])
def test_the_mode_decides_and_the_finding_is_the_same(runtime, mode, status, tmp_path):
    result = hiperr("run", "--mode", mode, "--json", tmp_path / "r", *allocations("stale", runtime=runtime))
    assert (result.returncode, result.stdout) == (status, "skipped\n")
    assert read_report(tmp_path / "r").kinds == ["stale"]


def test_soft_gpu_needs_no_wrapper():
    result = hiperr("run", "--soft-gpu", "--error-exitcode", 3, BUILD / "tests/cli/allocations", "stale")
    assert result.returncode == 3
    assert "stale hipErrorOutOfMemory" in result.stderr


def test_the_gate_passes_correct_code():
    assert hiperr("run", "--error-exitcode", 3, *allocations()).returncode == 0


@pytest.mark.parametrize("status", [0, 1, 42, 125, 255])
def test_the_status_is_the_commands(status):
    assert hiperr("run", "sh", "-c", f"exit {status}").returncode == status


@pytest.mark.parametrize("command", ["run", "compare", "explore"])
def test_a_command_that_cannot_start(command, tmp_path):
    (tmp_path / "plain").touch()
    for program, status in [("no-such-program", 127), ("./absent", 127), ("./plain", 126), ("/", 126)]:
        result = hiperr(command, "--", program, cwd=tmp_path, env={"PATH": "/usr/bin"})
        assert result.returncode == status
        assert f"cannot run '{program}'" in result.stderr


def test_streams_and_descriptors_are_the_commands():
    result = hiperr("run", "sh", "-c", "cat; ls /proc/$$/fd", input="in\0put\r\n")
    assert result.stdout == "in\0put\n0\n1\n2\n"


def test_flags_become_variables():
    flags = ["--mode=Sticky", "--memory-limit", "8G", "--fail", "hipMalloc:2@3", "--legacy-for", "libold*"]
    variables = ["HIPERR_MODE", "HIPERR_MEMORY_LIMIT", "HIPERR_FAIL", "HIPERR_LEGACY_FOR", "HIPERR_LOG"]
    result = hiperr("run", *flags, "printenv", *variables)
    assert result.stdout.split() == ["Sticky", "8G", "hipMalloc:2@3", "libold*", "off"]


@pytest.mark.parametrize(("inherited", "passed"), [("errors", "errors"), (" ", "off")])
def test_the_log_is_off_unless_asked_for(inherited, passed):
    assert hiperr("run", "printenv", "HIPERR_LOG", env={"HIPERR_LOG": inherited}).stdout.strip() == passed


def test_relative_paths_hold_when_the_command_changes_folder(tmp_path):
    here = tmp_path / "100%"
    here.mkdir()
    options = ["--log", "errors", "--log-file", "log", "--record-dir", "records", "--json", "r"]
    hiperr("run", *options, "env", "-C", tmp_path, *allocations("stale"), cwd=here)
    assert "hipErrorOutOfMemory" in (here / "log").read_text()
    assert read_report(here / "r").kinds == ["stale"]


@pytest.mark.parametrize("ending", ["true", "kill -ABRT $$"])
def test_the_private_folder_is_removed(ending, tmp_path):
    result = hiperr(
        "run", "sh", "-c", f"echo $HIPERR_RECORD_DIR; ulimit -c 0; {ending}", env={"TMPDIR": tmp_path}
    )
    assert result.stdout.startswith(str(tmp_path))
    assert list(tmp_path.iterdir()) == []


def test_a_reused_record_dir_keeps_runs_apart_and_loses_nothing(tmp_path):
    records, report = tmp_path / "records", tmp_path / "r"
    gate = ["--error-exitcode", 3, "--json", report]
    assert hiperr("run", "--record-dir", records, *gate, *allocations("stale")).returncode == 3
    (records / "notes.txt").touch()
    before = set(records.rglob("*"))

    assert hiperr("run", "--record-dir", records, *gate, *allocations()).returncode == 0
    assert (read_report(report)["processes"], read_report(report).kinds) == (1, [])
    assert hiperr("run", "--record-dir", records, *gate, "true").returncode == 125
    assert before < set(records.rglob("*"))

    assert hiperr("report", records, *gate).returncode == 3
    assert (read_report(report)["processes"], read_report(report).kinds) == (2, ["stale"])
    assert hiperr("report", records).returncode == 0


def test_shards_merge(tmp_path):
    for shard in "ab":
        hiperr("run", "--record-dir", shard, *allocations("stale"), cwd=tmp_path)
    hiperr("report", "--json", "r", "a", "b", cwd=tmp_path)
    assert [finding["count"] for finding in read_report(tmp_path / "r")["findings"]] == [2]


def test_files_are_written_when_nobody_reads_stderr(tmp_path):
    command = shell_words([HIPERR, "run", "--json", tmp_path / "r", *allocations("stale")])
    run(["sh", "-c", f"{command} 2>&1 >/dev/null | true"], stdin=subprocess.DEVNULL)
    assert read_report(tmp_path / "r").kinds == ["stale"]


def test_parallel_ctest_traces_each_finding_to_its_program(tmp_path):
    sound = {f"sound{number}": allocations(runtime="6") for number in range(6)}
    ctest = ctest_project(
        tmp_path, suite=on("6", "kernels/out_of_memory"), plain=allocations("stale", runtime="6"), **sound
    )
    result = hiperr("run", "--json", tmp_path / "r", "--", *ctest, "-j8")
    assert result.returncode == 0
    assert "100% tests passed" in result.stdout
    report = read_report(tmp_path / "r")
    assert report["processes"] == 8
    assert sorted(finding["programs"] for finding in report["findings"]) == [
        [str(BUILD / "kernels/out_of_memory")],
        [str(BUILD / "tests/cli/allocations")],
    ]


def test_report_writes_its_files_when_stderr_is_a_closed_pipe(tmp_path):
    hiperr("run", "--record-dir", tmp_path / "records", *allocations("stale"))
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.call(
        [HIPERR, "report", "--json", tmp_path / "r", tmp_path / "records"], stderr=writer
    )
    assert (status, read_report(tmp_path / "r").kinds) == (0, ["stale"])


def test_orphans_are_reaped_while_the_command_runs():
    script = "orphan=$(sh -c 'true & echo $!'); while kill -0 $orphan; do sleep 0.05; done"
    assert hiperr("run", "sh", "-c", script).returncode == 0
