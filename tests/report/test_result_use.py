"""A read is stale exactly if the code uses its result, whatever compiled it."""

import re
import sys

import pytest
from report.programs import HERE, build, record
from report.records import report

SOURCE = HERE / "result_use.cpp"
USED = sorted(re.findall(r"CASE\((used_\w+)\)", SOURCE.read_text()))
FLAGS = [
    "-O0 -s",
    "-O2 -g -fcf-protection",
    "-Os",
    "-Os -fno-plt",
    "-O2 -fno-plt -fno-omit-frame-pointer -fstack-protector-all -s",
]


@pytest.mark.parametrize("flags", FLAGS)
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_only_used_reads_are_stale(compiler, flags, tmp_path):
    program = build(tmp_path / "program", SOURCE, "-std=c++17", *flags.split(), compiler=compiler)
    process, document = report(record(tmp_path / "records", program))
    assert {finding["kind"] for finding in document["findings"]} == {"stale"}, process.stderr
    assert sorted(finding["reader"]["test"] for finding in document["findings"]) == USED


def test_a_result_that_goes_through_ctypes_is_used(tmp_path):
    script = """
import ctypes, os
hip = ctypes.CDLL("libamdhip64.so")
os.environ["PYTEST_CURRENT_TEST"] = "test_a.py::test_first[a (b)] (setup)"
assert hip.hipSetDevice(9999) and not hip.hipSetDevice(0)
os.environ["PYTEST_CURRENT_TEST"] = "test_a.py::test_second (call)"
hip.hipGetLastError()
"""
    _, document = report(record(tmp_path, sys.executable, "-c", script))
    [finding] = document["findings"]
    assert finding["kind"] == "stale"
    assert finding["origin"]["test"] == "test_a.py::test_first[a (b)]"
    assert finding["reader"]["test"] == "test_a.py::test_second"
