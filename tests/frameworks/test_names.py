"""Each finding names the test that read the error, with or without symbols."""

import collections
import sys

import pytest
from frameworks.samples import CATCH2_3, HERE, PYTEST, program
from support.harness import slow
from support.programs import build
from support.reports import watch

OTHER_BUILDS = [("g++", "-O0 -s"), ("g++", "-O2 -no-pie -fno-pie -s"), ("clang++", "-O0 -s")]
BUILDS = [("clang++", "-O2 -s"), *(pytest.param(*build, marks=slow) for build in OTHER_BUILDS)]
WITH_SYMBOLS = "-O1 -g -rdynamic -fPIC"
GOOGLETEST = {
    "Plain.Simple": 1,
    "Plain.TailCall": 1,
    "Plain.SharedTailCall": 1,
    "radix_sort.large_keys": 1,
    "Fixture.InLambda": 1,
    "Sized.EachValue": 3,
    "Typed.EachType": 2,
    "Late_typed.Each_type": 2,
    "Skipping.OnAnError": 1,
}
OUTSIDE_BODIES = {"InSetUp.*": 2, "JumpsInSetUp.Only": 1, "InTearDown.Only": 1, "InConstructor.Only": 1}
TITLES = {"ends in a jump": 1, "Scenario: memory runs out": 1, "Method": 1, "each type": 2}


def stale_reads(*command, **settings):
    _, document = watch("run", command, **settings)
    return [finding for finding in document["findings"] if finding["kind"] == "stale"]


def readers(*command, **settings):
    counts = collections.Counter()
    for finding in stale_reads(*command, **settings):
        counts[finding["reader"]["test"]] += finding["count"]
    return counts


@pytest.mark.parametrize(("compiler", "flags"), [*BUILDS[:3], pytest.param("g++", WITH_SYMBOLS, marks=slow)])
def test_googletest(compiler, flags):
    assert readers(program("googletest", compiler, flags)) == GOOGLETEST | OUTSIDE_BODIES


@slow
def test_googletest_without_rtti_is_named_by_its_symbols():
    assert readers(program("googletest", flags="-O2 -fno-rtti")) == GOOGLETEST | {None: 5}


@slow
def test_the_callers_that_are_shown_end_at_the_framework():
    process, _ = watch("run", [program("googletest", "g++", WITH_SYMBOLS), "--gtest_filter=InSetUp.*"])
    assert " in InSetUp::SetUp\n" in process.stderr
    assert " in main" not in process.stderr


def test_a_typed_test_is_named_with_its_type():
    found = [finding["reader"] for finding in stale_reads(program("googletest"), "--gtest_filter=*yped*")]
    assert sorted((reader["test"], reader["test_type"]) for reader in found) == [
        (test, type)
        for test in ("Late_typed.Each_type", "Typed.EachType")
        for type in ("int", "std::pair<char, float>")
    ]


@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
@pytest.mark.parametrize("framework", ["catch2-debian", CATCH2_3])
def test_catch2(framework, compiler, flags):
    long = "sorts keys, in/out of place: a title that is too long to fit on one line of the console reporter"
    assert readers(program(framework, compiler, flags)) == TITLES | {"Unit_hipMalloc_Plain": 1, long: 1}


@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
def test_doctest(compiler, flags):
    own = {"Plain": 1, "sorts keys, in/out of place": 1}
    assert readers(program("doctest", compiler, flags)) == TITLES | own


def test_pytest_names_the_tests_of_unittest_too():
    assert readers(*PYTEST, "cases.py", cwd=HERE) == {
        "cases.py::Plain::test_simple": 1,
        "cases.py::Plain::test_decorated": 1,
        "cases.py::InSetUp::test_first": 1,
    }


def test_unittest():
    found = readers(sys.executable, "-m", "unittest", "cases", cwd=HERE)
    assert found == {"Plain.test_simple": 1, "Plain.test_decorated": 1, "InSetUp.*": 1}


def test_a_parameter_of_pytest_may_look_like_a_phase(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import pytest\nfrom cases import read_is_clean\n"
        "@pytest.mark.parametrize('text', ['a (b)'])\ndef test_b(text): assert read_is_clean()\n"
    )
    found = readers(*PYTEST, "--rootdir=.", "test_a.py", cwd=tmp_path, env={"PYTHONPATH": HERE})
    assert found == {"test_a.py::test_b[a (b)]": 1}


@slow
def test_bodies_that_a_compiler_has_merged_name_only_their_suite(tmp_path):
    body = '{ if (hipSetDevice(99)) hipSetDevice(0); if (hipGetLastError()) puts("stale"); }'
    headers = "#include <gtest/gtest.h>\n#include <hip/hip_runtime_api.h>\n"
    (tmp_path / "merged.cpp").write_text(f"{headers}TEST(A, One) {body}\nTEST(A, Two) {body}")
    flags = ["-g", "-O2", "-w", "-lgtest_main", "-lgtest"]
    assert readers(build(tmp_path / "merged", tmp_path / "merged.cpp", *flags, compiler="g++")) == {"A.*": 2}
