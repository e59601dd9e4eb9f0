"""What a report says of the run itself: its gaps, and what was seen."""

import json
import shutil
from pathlib import Path

import pytest
from support import harness
from support.programs import build, record
from support.records import Records
from support.reports import report, write_all

HERE = Path(__file__).parent
GATE = ["--error-exitcode", "9"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("endings") / "app", HERE / "endings.c", "-g")


@pytest.fixture
def without_its_binary(program, tmp_path):
    copy = shutil.copy(program, tmp_path)
    records = record(tmp_path / "records", copy, "lose")
    (tmp_path / "app").unlink()
    return records


def run(folder, command, *options, **settings):
    process = harness.hiperr("run", "--json", folder / "r.json", *options, "--", *command, **settings)
    return process.stderr.splitlines()[-1], json.loads((folder / "r.json").read_text())


def notifications(sarif_run, level):
    [invocation] = sarif_run["invocations"]
    return [entry for entry in invocation["toolExecutionNotifications"] if entry["level"] == level]


def test_a_gap_stands_in_every_format_and_stops_the_gate(without_its_binary, tmp_path):
    text, document, suite, sarif_run = write_all(without_its_binary, tmp_path)
    [gap] = document["gaps"]
    assert (gap["cause"], document["complete"]) == ("missing-binary", False)
    assert f"{tmp_path}/app is missing" in gap["message"] and "--sysroot" in gap["message"]
    assert f"hiperr: gap: missing-binary: {gap['message']}\n" in text and text.endswith("; 1 gap\n")
    assert gap["message"] in suite.find("testcase/error").text
    [notification] = notifications(sarif_run, "error")
    assert (notification["descriptor"]["id"], notification["message"]["text"]) == (
        gap["cause"],
        gap["message"],
    )
    assert sarif_run["invocations"][0]["executionSuccessful"] is False
    assert report(without_its_binary)[0].returncode == 0
    gate, _ = report(without_its_binary, *GATE)
    assert gate.returncode == 125 and "--allow-gaps" in gate.stderr


def test_an_allowed_gap_is_still_named(without_its_binary, tmp_path):
    text, document, suite, sarif_run = write_all(without_its_binary, tmp_path, *GATE, "--allow-gaps")
    assert text.endswith("; 1 allowed gap\n") and not document["complete"]
    assert suite.get("errors") == "0"
    assert "gap: missing-binary" in suite.find("testcase[@name='notes']/skipped").text
    assert len(notifications(sarif_run, "warning")) == 1
    assert report(without_its_binary, *GATE, "--allow-gaps")[0].returncode == 0


def test_with_the_binary_found_the_gap_gives_way_to_the_finding(without_its_binary, program):
    process, document = report(without_its_binary, *GATE, "--sysroot", program.parent)
    assert (process.returncode, document["gaps"], document["findings"][0]["kind"]) == (9, [], "lost")


def test_a_failing_finding_outranks_a_gap(tmp_path):
    process, document = report(Records().stale().save(tmp_path, dropped=1), *GATE)
    assert (process.returncode, document["complete"]) == (9, False)


def test_a_run_without_calls_passes_no_gate():
    process = harness.hiperr("run", *GATE, "--allow-gaps", "--json", "/dev/stdout", "--", "true")
    assert (process.returncode, json.loads(process.stdout)["complete"]) == (125, False)
    assert "gap: no-calls" in process.stderr
    assert process.stderr.endswith("hiperr: no HIP call was seen, so nothing was checked\n")


def test_gaps_are_counted_and_do_not_flood_the_terminal(tmp_path):
    for number in range(20):
        Records(module=f"/opt/lib{number // 2}.so").stale().save(tmp_path, f"app{number}")
    process, document = report(tmp_path)
    assert [gap["count"] for gap in document["gaps"]] == [2] * 10
    assert process.stderr.count("(2 times)") == 5 and "not shown: 5 more gaps" in process.stderr


@pytest.mark.parametrize("runtime", harness.RUNTIMES)
def test_the_last_line_counts_what_was_followed(runtime, program, tmp_path):
    last, document = run(tmp_path, harness.on(runtime, program))
    assert last == "hiperr: no findings in 1 process that used HIP (4 calls, 1 failure)"
    assert document["coverage"] == {"calls": 4, "failures": 1, "reads": 1, "launches": 0, "tests": None}


def test_records_of_version_1_do_not_count_calls(tmp_path):
    shutil.copy(HERE / "stored/version1.hiperr", tmp_path)
    process, document = report(tmp_path)
    assert document["coverage"] == {"calls": None, "failures": 5, "reads": None, "launches": None, "tests": 3}
    assert "(5 failures in 3 tests)" in process.stderr


def test_a_crash_names_the_call_that_was_running(program, tmp_path):
    last, document = run(tmp_path, harness.on("6", program, "crash"))
    assert "; the command was cut short by " in last and last.endswith(", during hipMemGetInfo")
    assert document["running_calls"] == ["hipMemGetInfo"]


def test_skipped_kernel_bodies_are_said_but_are_no_gap(tmp_path):
    last, document = run(
        tmp_path, harness.on("6", "kernels/read_before_launch", "--fixed"), env={"SOFTHSA_EXECUTE": 0}
    )
    assert f" {document['coverage']['launches']} kernel launches, " in last
    assert last.endswith("; kernel bodies were skipped")
    assert (document["kernels_skipped"], document["complete"]) == (True, True)


@pytest.mark.skipif(Path("/dev/kfd").exists(), reason="this machine has a GPU")
def test_without_a_gpu_there_is_no_finding_and_the_flag_is_named(program, tmp_path):
    last, document = run(tmp_path, [program, "lose"])
    assert (document["findings"], document["processes_without_gpu"]) == ([], 1)
    assert last.endswith("; no GPU was found, and --soft-gpu runs HIP without one")
