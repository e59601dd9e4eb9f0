"""The verdicts on a GoogleTest suite that hipcc has built, on real HIP 6.4 and 7."""

import json

import pytest
from support import harness
from support.programs import line_of

SOURCE = harness.SOURCE / "tests/verdicts/suite.hip"
EXPECTED = {
    "Helper": [("leak", "first skip"), ("leak", "second skip")],
    "NamedRead": [],
    "ReadLoop": [],
    "Probe": [],
    "DroppedLaunch": [("lost", "refused launch")],
    "PeekPair": [("leak", "// retries")],
    "ReturnedPair": [],
    "Fatal": [],
    "FatalExit": [],
}
each_level = pytest.mark.parametrize("level", [pytest.param(0, marks=harness.slow), 2])


def run(tmp_path, runtime, level, tests, *options):
    command = harness.on(runtime, f"tests/verdicts/suite-O{level}", f"--gtest_filter={tests}")
    process = harness.hiperr("run", "--json", tmp_path / "report.json", *options, "--", *command)
    document = json.loads((tmp_path / "report.json").read_text())
    assert document["coverage"]["failures"], process.stderr
    return process, document["findings"]


@pytest.mark.parametrize("suite", EXPECTED)
@each_level
@pytest.mark.parametrize("runtime", harness.REFERENCES)
def test_verdict(runtime, level, suite, tmp_path):
    process, findings = run(tmp_path, runtime, level, f"{suite}.*")
    assert (process.returncode != 0) == suite.startswith("Fatal"), process.stdout
    expected = [(kind, line_of(SOURCE, text)) for kind, text in EXPECTED[suite]]
    assert [(finding["kind"], finding["origin"]["handler"]["line"]) for finding in findings] == expected
    for finding, (_, line) in zip(findings, expected, strict=True):
        assert f"suite.hip:{line}" in finding["fix"]


@each_level
def test_accepting_one_caller_of_a_helper_leaves_the_other(level, tmp_path):
    process, _ = run(tmp_path, "7", level, "Helper.First", "--gen-suppressions")
    baseline = (tmp_path / "report.json").rename(tmp_path / "baseline.json")
    suppressions = tmp_path / "suppressions"
    suppressions.write_text(next(line for line in process.stderr.splitlines() if line.startswith("leak:")))

    _, findings = run(tmp_path, "7", level, "Helper.*", "--suppressions", suppressions)
    assert [finding["tests"] for finding in findings] == [["Helper.Second"]]
    _, findings = run(tmp_path, "7", level, "Helper.*", "--baseline", baseline)
    assert [finding["tests"] for finding in findings if not finding["in_baseline"]] == [["Helper.Second"]]
