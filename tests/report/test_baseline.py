"""Fingerprints, and the gate that --baseline makes of them."""

import json
import re
from pathlib import Path

import pytest
from support import harness
from support.programs import build, record
from support.records import PERMANENT, Records
from support.reports import report

HERE = Path(__file__).parent
TEXT = (HERE / "two_sites.c").read_text()


def run_version(folder, text, which, *flags):
    folder.mkdir()
    (folder / "probe.c").write_text(text)
    return record(folder / "records", build(folder / "app", folder / "probe.c", "-g", *flags), which)


def fingerprints(records):
    return [finding["fingerprint"] for finding in report(records)[1]["findings"]]


def gate(records, baseline):
    return report(records, "--error-exitcode", "9", "--baseline", baseline)


def save_baseline(records, path):
    harness.hiperr("report", "--json", path, records, check=True)
    return path


def test_fingerprints_differ_within_a_function_and_survive_a_rebuild_with_moved_lines(tmp_path):
    first, second = fingerprints(run_version(tmp_path / "old", TEXT, "ab"))
    assert first != second
    moved = "\n\n" + TEXT.replace("// after a\n", '\n  puts("between");\n').replace("  if (", "\tif(")
    assert fingerprints(run_version(tmp_path / "moved", moved, "ab", "-O1")) == [first, second]
    assert fingerprints(run_version(tmp_path / "first fixed", TEXT, "b")) == [second]


def test_equal_lines_of_one_function_are_told_apart(tmp_path):
    same = TEXT.replace("'b'", "'a'").replace("1002", "1001")
    assert len(set(fingerprints(run_version(tmp_path / "same", same, "a")))) == 2


def test_only_new_findings_fail(tmp_path):
    known = run_version(tmp_path / "known", TEXT, "b")
    baseline = save_baseline(known, tmp_path / "baseline.json")
    process, _ = gate(known, baseline)
    assert process.returncode == 0
    assert re.fullmatch(
        r"hiperr: no new findings in 1 process that used HIP \(.*\); 1 in the baseline\n", process.stderr
    )

    process, document = gate(run_version(tmp_path / "both", TEXT, "ab"), baseline)
    assert process.returncode == 9
    assert [finding["in_baseline"] for finding in document["findings"]] == [False, True]
    assert gate(run_version(tmp_path / "other", TEXT, "a"), baseline)[0].returncode == 9


def test_a_baseline_holds_where_one_side_lacks_the_source(tmp_path):
    with_source = run_version(tmp_path / "with", TEXT, "ab")
    without = run_version(tmp_path / "without", TEXT, "ab")
    (tmp_path / "without/probe.c").unlink()
    process, _ = gate(without, save_baseline(with_source, tmp_path / "a.json"))
    assert process.returncode == 0 and "accepts 2 findings by name alone" in process.stderr
    assert gate(with_source, save_baseline(without, tmp_path / "b.json"))[0].returncode == 0


@harness.slow
def test_a_baseline_holds_where_the_optimiser_renames_a_lambda_and_merges_two_tests(tmp_path):
    def run_at(level):
        flags = ["-g", level, "-lgtest", "-lgtest_main"]
        return record(
            tmp_path / level, build(tmp_path / f"app{level}", HERE / "renamed.cpp", *flags, compiler="g++")
        )

    plain, optimised = run_at("-O0"), run_at("-O2")
    assert not set(fingerprints(plain)) & set(fingerprints(optimised))
    process, document = gate(optimised, save_baseline(plain, tmp_path / "baseline.json"))
    assert (process.returncode, [finding["in_baseline"] for finding in document["findings"]]) == (
        0,
        [True] * 2,
    )


def test_a_baseline_may_hold_fingerprints_alone(tmp_path):
    records = run_version(tmp_path / "both", TEXT, "ab")
    findings = [{"fingerprint": fingerprints(records)[1]}]
    (tmp_path / "known.json").write_text(json.dumps({"version": 1.0, "findings": findings}))
    _, document = gate(records, tmp_path / "known.json")
    assert [finding["in_baseline"] for finding in document["findings"]] == [False, True]


def test_a_baseline_can_be_renewed_in_place_and_may_have_a_bom(tmp_path):
    records = Records().stale().save(tmp_path)
    baseline = save_baseline(records, tmp_path / "baseline.json")
    baseline.write_bytes(b"\xef\xbb\xbf" + baseline.read_bytes().replace(b"\n", b"\r\n"))
    process = harness.hiperr(
        "report", "--error-exitcode", "9", "--baseline", baseline, "--json", baseline, records
    )
    assert process.returncode == 0
    assert len(json.loads(baseline.read_text())["findings"]) == 1


@pytest.mark.parametrize("flaw", ["no calls", "no GPU", "a gap"])
def test_a_baseline_is_not_replaced_by_the_report_of_a_run_that_was_not_seen(flaw, tmp_path):
    baseline = save_baseline(Records().stale().save(tmp_path / "old"), tmp_path / "baseline.json")
    known = baseline.read_text()
    records = Records()
    if flaw != "no calls":
        records.failure(records.site("hipInit", 0x10), PERMANENT if flaw == "no GPU" else 0)
        records.save(tmp_path / "new", dropped=flaw == "a gap")
    (tmp_path / "new").mkdir(exist_ok=True)
    options = [] if flaw == "a gap" else ["--allow-gaps"]
    process = harness.hiperr("report", *options, "--baseline", baseline, "--json", baseline, tmp_path / "new")
    assert (process.returncode, baseline.read_text()) == (125, known)
    assert f"the baseline {baseline} is kept" in process.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"version": }', "bad.json:2: the baseline is not JSON"),
        ('{"version": "2.1.0", "runs": []}', "is not a report from --json"),
        ('{"version": "1", "findings": []}', 'needs a number "version"'),
        ('{"version": 2, "findings": []}', "has report version 2"),
        ('{"version": 1, "findings": [{}]}', "finding 1 of the baseline"),
    ],
)
def test_a_bad_baseline_is_refused_before_the_command_runs(text, cause, tmp_path):
    (tmp_path / "bad.json").write_text(text)
    process = harness.hiperr("run", "--baseline", tmp_path / "bad.json", "--", "echo", "ran")
    assert (process.returncode, process.stdout) == (125, "")
    assert cause in process.stderr
