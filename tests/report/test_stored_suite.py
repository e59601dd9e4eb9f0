"""What releases 0.1 and 0.2 wrote for stored/suite.cpp. Never regenerate it.

Release 0.1 merged and named findings by the line of the call, and knew no test in a SetUp.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import harness
from support.programs import build, line_of, record
from support.reports import generated_for, report

HERE = Path(__file__).parent
SOURCE = HERE / "stored/suite.cpp"
GATE = ["--error-exitcode", "9", "--fail-on", "warning"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    source = shutil.copy(SOURCE, folder)
    return build(folder / "suite", source, "-g", "-lgtest_main", "-lgtest", compiler="g++")


def run_tests(program, folder, tests="*"):
    return record(folder, program, f"--gtest_filter={tests}")


@pytest.mark.parametrize("release", ["0.1", "0.2"])
@pytest.mark.parametrize(("option", "suffix"), [("--baseline", "json"), ("--suppressions", "supp")])
def test_the_stored_file_keeps_the_gate_green(release, option, suffix, program, tmp_path):
    records = run_tests(program, tmp_path)
    assert report(records, *GATE)[0].returncode == 9
    stored = HERE / f"stored/suite-{release}.{suffix}"
    process, document = report(records, *GATE, option, stored)
    assert process.returncode == 0, process.stderr
    assert len(document["findings"]) + document["suppressed"] == 4
    assert "unused" not in process.stderr


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_the_stored_baseline_hides_nothing_that_it_lacks(release, program, tmp_path):
    baseline = json.loads((HERE / f"stored/suite-{release}.json").read_text())
    baseline["findings"] = [finding for finding in baseline["findings"] if finding["kind"] == "leak"]
    (tmp_path / "leaks.json").write_text(json.dumps(baseline))
    _, document = report(run_tests(program, tmp_path), "--baseline", tmp_path / "leaks.json")
    assert [finding["in_baseline"] for finding in document["findings"]] == [False, False, True, True]


@pytest.mark.parametrize(("line", "has_source", "covered"), [(9, True, 2), (10, True, 0), (10, False, 2)])
def test_an_entry_of_release_0_1_covers_the_callers_of_one_line(line, has_source, covered, program, tmp_path):
    """Two tests leak the failure of line 9. Without the source, nothing tells that line from the next."""
    baseline = json.loads((HERE / "stored/suite-0.1.json").read_text())
    leaks = [finding for finding in baseline["findings"] if finding["kind"] == "leak"]
    [entry] = baseline["findings"] = [leak for leak in leaks if leak["origin"]["frames"][0]["line"] == line]
    if not has_source:
        entry["fingerprint"] = re.sub("-.*-", "-00000000-", entry["fingerprint"])
    (tmp_path / "one.json").write_text(json.dumps(baseline))
    _, document = report(run_tests(program, tmp_path), "--baseline", tmp_path / "one.json")
    assert sum(finding["in_baseline"] for finding in document["findings"]) == covered


def test_one_finding_names_each_type_of_a_typed_test(program, tmp_path):
    process, document = report(run_tests(program, tmp_path, "Typed*"))
    [finding] = document["findings"]
    assert (finding["reader"]["test_type"], finding["test_types"]) == ("char", ["char", "float"])
    assert "occurred 2 times; types char, float\n" in process.stderr


def test_the_fix_and_sarif_name_the_line_that_handles_the_failure(program, tmp_path):
    records = run_tests(program, tmp_path, "Helper.*")
    _, document = report(records, "--sarif", tmp_path / "r.sarif", "--source-root", program.parent)
    lines = [line_of(SOURCE, "choose(device)"), line_of(SOURCE, "choose(104)")]
    assert [finding["fix"].split()[-1] for finding in document["findings"]] == [
        f"suite.cpp:{n}" for n in lines
    ]
    results = json.loads((tmp_path / "r.sarif").read_text())["runs"][0]["results"]
    assert [result["locations"][0]["physicalLocation"]["region"]["startLine"] for result in results] == lines


@pytest.mark.parametrize("stripped", [False, True], ids=["debug", "stripped"])
def test_accepting_one_caller_of_a_helper_does_not_hide_the_other(stripped, program, tmp_path):
    if stripped:
        harness.run(["strip", "-o", tmp_path / "suite", program], check=True)
        program = tmp_path / "suite"
    here, there = (run_tests(program, tmp_path / name, f"*.Skips{name}") for name in ("Here", "There"))
    harness.hiperr("report", "--json", tmp_path / "here.json", here, check=True)
    suppressions = tmp_path / "here.supp"
    suppressions.write_text(generated_for(here))
    for accepted in (["--baseline", tmp_path / "here.json"], ["--suppressions", suppressions]):
        assert report(here, *GATE, *accepted)[0].returncode == 0
        assert report(there, *GATE, *accepted)[0].returncode == 9
