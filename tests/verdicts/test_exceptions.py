"""An exception that ends the process is a stop on the failure. One that the program outlives is not."""

import sys

import pytest
from support import harness
from support.programs import build
from support.reports import watch


def kinds_in(*command):
    _, document = watch("run", command)
    assert document["coverage"]["failures"] == 1
    return [finding["kind"] for finding in document["findings"]]


@pytest.mark.parametrize(("compiler", "level"), [("g++", "-O2"), ("clang++", "-O0")])
def test_in_cxx(compiler, level, tmp_path):
    program = build(
        tmp_path / "raises", harness.SOURCE / "tests/verdicts/raises.cpp", level, compiler=compiler
    )
    assert [kinds_in(program, ending) for ending in ("uncaught", "1", "0")] == [[], [], ["leak"]]


@pytest.mark.parametrize(
    ("reaction", "expected"), [("raise OSError", []), ("exit(1)", []), ("exit(0)", ["leak"])]
)
def test_in_python(reaction, expected):
    code = f'import ctypes\nif ctypes.CDLL("libamdhip64.so.5").hipSetDevice(9999): {reaction}'
    assert kinds_in(sys.executable, "-c", code) == expected
