"""Code of each shape gets its verdict and its line, whatever compiled it."""

import re

import pytest
from support import harness
from support.programs import build, line_of, record
from support.reports import report

HERE = harness.SOURCE / "tests/verdicts"
HANDLERS = HERE / "handlers.cpp"
SOURCES = [HERE / "reads.cpp", HERE / "failures.cpp", HERE / "codes.cpp", HANDLERS]
VERDICTS = {
    name: name.split("_")[0]
    for source in SOURCES
    for name in re.findall(r"CASE\((\w+)\)", source.read_text())
}
FLAGS = [
    "-O0",
    "-O1 -no-pie",
    "-O2 -fcf-protection",
    "-O3 -fno-plt -fno-omit-frame-pointer -fstack-protector-all",
    "-Os",
]
QUICK = ["g++ -O2 -fcf-protection", "clang++ -O0"]
BUILDS = [f"{cxx} {flags}" for cxx in ("g++", "clang++") for flags in FLAGS]


@pytest.fixture(
    scope="module",
    params=[pytest.param(each, marks=[] if each in QUICK else harness.slow) for each in BUILDS],
)
def folder(request, tmp_path_factory):
    """Holds the records, the program, and in stripped/ a copy of it without names."""
    folder = tmp_path_factory.mktemp("shapes")
    compiler, *flags = request.param.split()
    flags += ["-std=c++17", "-g", "-pthread", "-Wl,--build-id"]
    program = build(folder / "program", HERE / "cases.cpp", *SOURCES, *flags, compiler=compiler)
    (folder / "empty").touch()
    record(folder / "records", program, cwd=folder)
    (folder / "stripped").mkdir()
    harness.run(["strip", program, "-o", folder / "stripped/program"], check=True)
    return folder


def findings_by_case(folder, *args):
    _, document = report(folder / "records", *args)
    return {test: finding for finding in document["findings"] for test in finding["tests"]}


@pytest.mark.parametrize("names", [".", "stripped"])
def test_each_case_gets_its_verdict(folder, names):
    findings = findings_by_case(folder, "--sysroot", folder / names)
    verdicts = {name: findings[name]["kind"] if name in findings else "clean" for name in VERDICTS}
    assert {name: verdict for name, verdict in verdicts.items() if verdict != VERDICTS[name]} == {}


def test_a_leak_is_placed_at_the_line_that_carries_on(folder):
    lines = enumerate(HANDLERS.read_text().splitlines(), 1)
    marked = {line.split("// ")[1]: number for number, line in lines if "// leak_" in line}
    findings = findings_by_case(folder)
    assert {name: findings[name]["origin"]["handler"]["line"] for name in marked} == marked


def test_a_stripped_program_has_the_same_handlers(folder):
    named, stripped = findings_by_case(folder), findings_by_case(folder, "--sysroot", folder / "stripped")
    cases = re.findall(r"CASE\((\w+)\)", HANDLERS.read_text())
    assert {case: stripped[case]["origin"]["handler"]["offset"] for case in cases} == {
        case: named[case]["origin"]["handler"]["offset"] for case in cases
    }


def test_skip_frames_names_a_wrapper_that_changes_the_error(folder):
    origin = findings_by_case(folder, "--skip-frames", "other.h, wrap*")["leak_through_a_wrapper"]["origin"]
    assert origin["handler"]["line"] == line_of(HANDLERS, "beyond the wrapper")
    assert origin["frames"][0]["function"] == "wrapper"
