"""Files of each version, which every later release must still read. Never regenerate them."""

import json
import shutil
from pathlib import Path

from support.reports import WITH_STAND_IN, report

HERE = Path(__file__).parent
STORED = HERE / "stored"
EXPECTED = json.loads((STORED / "version1.json").read_text())


def assert_holds(actual, expected):
    """Later releases may add fields, and reword the sentences."""
    if isinstance(expected, dict):
        for name in expected.keys() - {"fix", "message", "notes"}:
            assert_holds(actual[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_holds(*pair)
    else:
        assert actual == expected


def test_the_record_file_gives_the_stored_report():
    process, document = report(STORED, *WITH_STAND_IN)
    assert_holds(document, EXPECTED | {"complete": False})
    assert document.causes == ["second-runtime"]  # that release made only a note of it
    assert ": in app: a second copy of the runtime was loaded;" in process.stderr
    assert process.stderr.startswith(
        "hiperr: error: stale hipErrorOutOfMemory (from the memory limit): "
        "this check reads no error before HIP 7.0 and gets hipErrorOutOfMemory from 7.0 on\n"
        "  left by hipMalloc(16 TiB)   libapp.so+0x10 in test_sort.py::test_large\n"
        "  read by hipPeekAtLastError  libapp.so+0x20 in test_scan.py::test_small, 14 HIP calls later\n"
        "  occurred 5 times; rank 3\n"
        "  fix: call (void)hipGetLastError() where the failure is handled, after libapp.so+0x10\n"
    )
    assert "leak hipErrorInvalidDevice (injected)" in process.stderr


def test_the_report_is_a_baseline():
    _, document = report(STORED, *WITH_STAND_IN, "--baseline", STORED / "version1.json")
    assert [finding["in_baseline"] for finding in document["findings"]] == [True] * 5


def test_every_suppression_applies():
    process, document = report(STORED, *WITH_STAND_IN, "--suppressions", STORED / "version1.supp")
    assert (document["findings"], document["suppressed"]) == ([], 5)
    assert "unused" not in process.stderr


def test_records_of_version_2_give_the_stored_report_which_is_a_baseline(tmp_path):
    shutil.copy(STORED / "version2.records", tmp_path / "app.hiperr")
    stored = json.loads((STORED / "version2.json").read_text())
    assert stored["gaps"].pop()["cause"] == "missing-binary"
    assert_holds(report(tmp_path, *WITH_STAND_IN)[1], stored)
    _, document = report(tmp_path, *WITH_STAND_IN, "--baseline", STORED / "version2.json")
    assert [finding["in_baseline"] for finding in document["findings"]] == [True] * 3
    _, document = report(tmp_path, *WITH_STAND_IN, "--suppressions", STORED / "version2.supp")
    assert (document["findings"], document["suppressed"]) == ([], 3)


def test_a_run_of_release_0_2_opens_whole(tmp_path):
    shutil.copy(STORED / "suite-0.2.records", tmp_path / "suite.hiperr")
    shutil.copy(STORED / "suite-0.2.run", tmp_path / "hiperr-run.json")
    _, document = report(tmp_path)
    stored = json.loads((STORED / "suite-0.2.json").read_text())
    assert_holds(document["coverage"], stored["coverage"] | {"tests": None})  # their names are in the binary
    assert document.causes == ["missing-binary"]

    (tmp_path / "suite.hiperr").unlink()
    assert report(tmp_path)[1].causes == ["missing-records"]
