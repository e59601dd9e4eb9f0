"""Baselines and suppressions that release 0.1.0 wrote for the programs in stored/. Never regenerate them.

That release merged and named findings by the line of the call, and knew no test in a SetUp.
"""

import json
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


@pytest.mark.parametrize("option", ["--baseline", "--suppressions"])
def test_the_stored_file_keeps_the_gate_green(option, program, tmp_path):
    records = run_tests(program, tmp_path)
    assert report(records, *GATE)[0].returncode == 9
    stored = SOURCE.with_suffix(".json" if option == "--baseline" else ".supp")
    process, document = report(records, *GATE, option, stored)
    assert process.returncode == 0, process.stderr
    assert len(document["findings"]) + document["suppressed"] == 4
    assert "unused" not in process.stderr


def test_the_stored_baseline_hides_nothing_that_it_lacks(program, tmp_path):
    baseline = json.loads(SOURCE.with_suffix(".json").read_text())
    baseline["findings"] = [finding for finding in baseline["findings"] if finding["kind"] == "leak"]
    (tmp_path / "leaks.json").write_text(json.dumps(baseline))
    _, document = report(run_tests(program, tmp_path), "--baseline", tmp_path / "leaks.json")
    assert [finding["in_baseline"] for finding in document["findings"]] == [False, False, True, True]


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


def test_stored_files_still_accept_what_now_has_another_kind_or_test(tmp_path):
    source = HERE / "stored/rejudged.cpp"
    program = build(tmp_path / "rejudged", source, "-g", "-O2", "-lgtest_main", "-lgtest", compiler="g++")
    records = run_tests(program, tmp_path / "records")
    stored = json.loads(source.with_suffix(".json").read_text())["findings"]
    assert [finding["kind"] for finding in stored] == ["stale", "stale", "stale", "lost", "leak"]
    assert [finding["kind"] for finding in report(records)[1]["findings"]] == [
        "stale",
        "cross-test",
        "leak",
        "leak",
    ]
    for option, suffix in (("--baseline", ".json"), ("--suppressions", ".supp")):
        process, _ = report(records, *GATE, option, source.with_suffix(suffix))
        assert process.returncode == 0, process.stderr
