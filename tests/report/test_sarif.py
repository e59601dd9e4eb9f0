"""SARIF, by what GitHub's page "SARIF support for code scanning" requires."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support.programs import build, line_of, record
from support.records import CHEVRON, Records
from support.reports import WITH_STAND_IN, report

HERE = Path(__file__).parent
SOURCE = HERE / "two_sites.c"


def sarif(records, folder, *args):
    _, document = report(records, "--sarif", folder / "r.sarif", *args)
    log = json.loads((folder / "r.sarif").read_text())
    assert log["$schema"] and log["version"] == "2.1.0"
    [run] = log["runs"]
    return run, document


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"], physical["region"]["startLine"]


def test_every_rule_is_described(tmp_path):
    rules = sarif(tmp_path, tmp_path)[0]["tool"]["driver"]["rules"]
    kinds = {"stale", "lost", "changed", "crash", "overcommit", "not-ready", "cross-test", "leak"}
    assert {rule["id"] for rule in rules} == kinds | {"fault", "out-of-bounds", "race"}
    for rule in rules:
        for part in ("shortDescription", "fullDescription", "help"):
            assert 0 < len(rule[part]["text"]) <= 1024


def test_results_are_whole_even_without_a_line_or_a_module(tmp_path):
    records = Records().stale()
    records.failure(records.site("hipLaunchKernel"), CHEVRON)
    shutil.copy(HERE / "stored/version1.hiperr", tmp_path)
    run, document = sarif(records.save(tmp_path), tmp_path, *WITH_STAND_IN)
    assert len(run["results"]) == 7
    for result, finding in zip(run["results"], document["findings"], strict=True):
        assert (
            run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == finding["kind"]
        )
        names = ["hiperr/v1", "primaryLocationLineHash"]
        assert result["partialFingerprints"] == dict.fromkeys(names, finding["fingerprint"])
        links = re.findall(r"(?<!\\)\]\((\d+)\)", result["message"]["text"])
        assert [int(link) for link in links] == [location["id"] for location in result["relatedLocations"]]
        for location in result["locations"] + result["relatedLocations"]:
            assert location["physicalLocation"]["artifactLocation"]["uri"]
            region = location["physicalLocation"]["region"]
            assert all(region[name] >= 1 for name in ("startLine", "startColumn", "endLine", "endColumn"))


def test_findings_in_the_baseline_are_no_results(tmp_path):
    records = Records().stale()
    (tmp_path / "known.json").write_text(report(records.save(tmp_path))[0].stdout)
    run, _ = sarif(records.stale(test="new").save(tmp_path), tmp_path, "--baseline", tmp_path / "known.json")
    [result] = run["results"]
    assert result["baselineState"] == "new" and " in new." in result["message"]["text"]


@pytest.mark.parametrize("flags", [[], ["-ffile-prefix-map={}=."]], ids=["absolute", "relative"])
def test_paths_are_relative_to_the_source_root_and_follow_links(flags, tmp_path):
    (tmp_path / "my src").mkdir()
    shutil.copy(SOURCE, tmp_path / "my src")
    (tmp_path / "alias.c").symlink_to("my src/two_sites.c")
    (tmp_path / "link").symlink_to(tmp_path)
    program = build(
        tmp_path / "app", "alias.c", "-g", *(flag.format(tmp_path) for flag in flags), cwd=tmp_path
    )
    run, _ = sarif(record(tmp_path / "records", program, "a"), tmp_path, "--source-root", tmp_path / "link")

    [result] = run["results"]
    file = {"uri": "my%20src/two_sites.c", "uriBaseId": "SRCROOT"}
    origin, reader = line_of(SOURCE, "1001"), line_of(SOURCE, "hipGetLastError")
    assert place(result["locations"][0]) == (file, origin)
    assert [place(location) for location in result["relatedLocations"]] == [(file, origin), (file, reader)]
    width = len(SOURCE.read_text().splitlines()[origin - 1])
    assert result["locations"][0]["physicalLocation"]["region"]["endColumn"] == width + 1
