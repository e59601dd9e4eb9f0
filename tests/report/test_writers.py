"""The report's formats."""

import os
import pty
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import harness
from support.records import CHEVRON, STICKY_READ, Records
from support.reports import STAND_IN, WITH_STAND_IN, report, write_all

HERE = Path(__file__).parent
HOSTILE = "a\"'<b>&]]>{0}[x](y)\x1b[31m\x07\n\u202e\uffff\udcff é"
SPELLED_OUT = "a\"'<b>&]]>{0}[x](y)\\x1b[31m\\x07\\x0a\\xe2\\x80\\xae\\xef\\xbf\\xbf\\xff é"


def test_hostile_names_stay_text(tmp_path):
    records = Records(host=HOSTILE, program=HOSTILE, module=f"/opt/{HOSTILE}").stale(test=HOSTILE)
    shutil.copy(STAND_IN, tmp_path / HOSTILE)
    text, document, suite, run = write_all(records.save(tmp_path), tmp_path, "--sysroot", tmp_path)
    assert f"in {SPELLED_OUT}," in text
    assert all(line.isprintable() for line in text.split("\n"))
    assert document["findings"][0]["reader"]["test"] == HOSTILE.replace("\udcff", "\ufffd")
    assert SPELLED_OUT in suite.find("testcase").get("name")
    assert SPELLED_OUT in suite.find("testcase/failure").text
    [result] = run["results"]
    assert "{{0}}\\[x\\](y)" in result["message"]["text"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri.startswith("file:///opt/a%22%27%3Cb%3E") and uri.endswith("%FF%20%C3%A9")


@pytest.mark.parametrize(
    ("options", "failures"),
    [([], 3), (["--fail-on", "warning"], 5), (["--baseline", HERE / "stored/version1.json"], 0)],
)
def test_junit_fails_what_a_gate_would_and_keeps_the_text_of_the_rest(options, failures, tmp_path):
    shutil.copy(HERE / "stored/version1.hiperr", tmp_path)
    _, _, suite, _ = write_all(tmp_path, tmp_path, *WITH_STAND_IN, *options)
    for total, path in [
        ("tests", "*"),
        ("failures", "*/failure"),
        ("errors", "*/error"),
        ("skipped", "*/skipped"),
    ]:
        assert len(suite.findall(path)) == int(suite.get(total))
    # GitLab shows the text of <failure>, <error> and <skipped> alone.
    results = [case[0] for case in suite if case.get("classname").startswith("hiperr.")]
    assert [result.tag for result in results] == ["failure"] * failures + ["skipped"] * (5 - failures)
    assert all("  fix: " in result.text for result in results)


def test_a_run_without_hip_calls_is_not_green(tmp_path):
    _, _, suite, run = write_all(tmp_path, tmp_path)
    assert suite.find("testcase/error").get("message") == "no HIP call was seen"
    assert run["invocations"][0]["executionSuccessful"] is False


def test_a_thousand_findings_do_not_flood_the_terminal(tmp_path):
    one_origin, many_origins = Records(), Records()
    for number in range(1000):
        one_origin.stale(test=f"test_{number}")
        many_origins.stale(origin=16 * (number + 1))
    for records, shown in [(one_origin, 5), (many_origins, 100)]:
        process, document = report(records.save(tmp_path))
        assert len({finding["fingerprint"] for finding in document["findings"]}) == 1000
        assert process.stderr.count("hiperr: error:") == shown
        assert f"not shown: {1000 - shown} more findings" in process.stderr
        assert "hiperr: 1000 errors and 0 warnings" in process.stderr


@pytest.mark.parametrize("leaks", [3, 4])
def test_more_than_five_findings_end_with_a_table_and_what_hip_7_changes_comes_first(leaks, tmp_path):
    records = Records()
    records.failure(records.site("hipLaunchKernel", 0x10), CHEVRON)
    read = records.failure(records.site("hipLaunchKernel", 0x20), CHEVRON)
    records.step(read, records.site("hipGetLastError", 0x30), STICKY_READ)
    for number in range(leaks):
        records.failure(records.site("hipMalloc", 0x100 + 16 * number))
    process, document = report(records.save(tmp_path))
    assert [bool(finding["reader"]) for finding in document["findings"][:2]] == [True, False]
    table = [line.split() for line in process.stderr.partition("by kind and file:\n")[2].splitlines()[:-1]]
    assert table == (
        [["2", "error", "lost", "libapp.so"], ["4", "warning", "leak", "libapp.so"]] if leaks == 4 else []
    )


@pytest.mark.parametrize(
    ("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_on_a_terminal(env, coloured, tmp_path):
    ours, theirs = pty.openpty()
    subprocess.run(
        [harness.HIPERR, "report", Records().stale().save(tmp_path)], stderr=theirs, env=env, check=True
    )
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--json", "missing/r.json"], "--json: cannot write missing/r.json: No such file or directory"),
        (["--junit", "."], "--junit: cannot write .: Is a directory"),
        (["--json", "kept", "--sarif", "./kept"], "--sarif would overwrite ./kept, the file of --json"),
        (["--suppressions", "kept", "--json", "kept"], "the file of --suppressions"),
        (["--sysroot", "kept"], "--sysroot: kept is not a folder"),
    ],
)
def test_bad_paths_are_refused_before_the_command_runs(options, message, tmp_path):
    (tmp_path / "kept").write_text("leak:a\n")
    process = harness.hiperr("run", *options, "--", "echo", "ran", cwd=tmp_path)
    assert (process.returncode, process.stdout) == (125, "")
    assert message in process.stderr
    assert (tmp_path / "kept").read_text() == "leak:a\n"


def test_a_file_that_cannot_be_written_does_not_stop_the_others(tmp_path):
    process = harness.hiperr(
        "report", "--json", "/dev/full", "--junit", tmp_path / "r.xml", Records().stale().save(tmp_path)
    )
    assert process.returncode == 125
    assert "--json: cannot write /dev/full: No space left on device" in process.stderr
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == "1"


def test_a_report_on_stdout_follows_what_is_there(tmp_path):
    with open(tmp_path / "log", "w") as log:
        subprocess.run([harness.HIPERR, "run", "--json", "/dev/stdout", "--", "echo", "ran"], stdout=log)
    assert (tmp_path / "log").read_text().startswith('ran\n{\n  "version": 1')
