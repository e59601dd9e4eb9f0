"""`compare` lists the tests of each framework from its real output, each beside its finding."""

import re
import shlex
import sys

import pytest
from frameworks.samples import CATCH2_3, HERE, PYTEST, program
from support import harness
from support.reports import watch

UNITTEST = [sys.executable, "-m", "unittest"]
TITLES = ["Method", "Scenario: memory runs out", "ends in a jump"]


def broken_tests(*command, **settings):
    """Those that pass under the old rule alone. All must be explained."""
    process, _ = watch("compare", command, **settings)
    assert process.returncode == 1, process.stderr
    parts = process.stderr.split("hiperr: differs: ")[1:]
    found = [(re.match("(.*) passes under legacy and fails under sticky\n", part), part) for part in parts]
    for _, part in filter(lambda pair: pair[0], found):
        assert re.match(".*\n.*(stale hipError|explained by the finding)", part), part
    return sorted(heading[1] for heading, _ in found if heading)


@pytest.mark.parametrize("options", [[], ["--gtest_brief=1"], ["--gtest_color=yes"]])
def test_googletest(options):
    chosen = "--gtest_filter=Plain.*:InSetUp.*:Typed/1.*:*Value/2"
    assert broken_tests(program("googletest"), chosen, *options) == [
        "InSetUp.First",
        "InSetUp.Second",
        "Plain.SharedTailCall",
        "Plain.Simple",
        "Plain.TailCall",
        "Small/Sized.EachValue/2",
        "Typed/1.EachType",
    ]


def test_a_skip_that_googletest_only_counts_is_a_difference():
    command = [program("googletest"), "--gtest_brief=1", "--gtest_filter=Skipping.*:*Everywhere"]
    process, _ = watch("compare", command)
    assert process.returncode == 1
    assert re.search("differs: .*skipped", process.stderr)


@pytest.mark.parametrize("options", [[], pytest.param(["--success"], marks=harness.slow)])
@pytest.mark.parametrize("framework", ["catch2-debian", CATCH2_3])
def test_catch2(framework, options):
    long = "sorts keys, in/out of place: a title that is too long to fit on one line of the console reporter"
    own = ["Unit_hipMalloc_Plain", "each type - float", "each type - int", long]
    assert broken_tests(program(framework), *options) == sorted(TITLES + own)


@pytest.mark.parametrize("options", [[], pytest.param(["--force-colors", "--success"], marks=harness.slow)])
def test_doctest(options):
    own = ["Plain", "each type<float>", "each type<int>", "sorts keys, in/out of place"]
    assert broken_tests(program("doctest"), *options) == sorted(TITLES + own)


@pytest.mark.parametrize(
    "options", [[], pytest.param(["-q"], marks=harness.slow), ["-v", "--color=yes", "-rN"]]
)
def test_pytest(options):
    tests = ["InSetUp::test_first", "Plain::test_decorated", "Plain::test_simple"]
    found = broken_tests(*PYTEST, *options, "cases.py", cwd=HERE)
    assert [name.partition("cases.py::")[2] for name in found] == tests


@pytest.mark.parametrize("options", [[], ["-v", "-rN"]])
@harness.slow
def test_pytest_with_workers(options):
    """The workers are started anew, and so run on the installed HIP."""
    process = harness.hiperr("compare", "--soft-gpu", "--", *PYTEST, "-n2", *options, "cases.py", cwd=HERE)
    assert process.stderr.count("passes under legacy and fails under sticky") == 3
    assert "flaky" not in process.stderr


@pytest.mark.parametrize("options", [[], ["-v"]])
def test_unittest(options):
    tests = ["cases.InSetUp.test_first", "cases.Plain.test_decorated", "cases.Plain.test_simple"]
    assert broken_tests(*UNITTEST, *options, "cases", cwd=HERE) == tests


CHOOSERS = {
    "googletest": lambda word: [program("googletest"), "--gtest_brief=1", f"--gtest_filter=*{word}"],
    "catch2-debian": lambda word: [program("catch2-debian"), f"*{word}"],
    "catch2-3": lambda word: [program("catch2-3"), f"*{word}"],
    "doctest": lambda word: [program("doctest"), f"-tc=*{word}"],
    "pytest": lambda word: [*PYTEST, "cases.py", "-k", word],
    "unittest": lambda word: [*UNITTEST, "cases", "-k", word],
}


@pytest.mark.parametrize(
    "framework",
    [
        "googletest",
        "doctest",
        *(pytest.param(name, marks=harness.slow) for name in ("catch2-debian", "pytest", "unittest")),
        pytest.param("catch2-3", marks=[harness.slow, harness.needs_micromamba]),
    ],
)
def test_unnamed_tests_are_counted_and_none_at_all_is_no_verdict(framework):
    process, _ = watch("compare", CHOOSERS[framework]("where"), cwd=HERE)
    assert process.returncode == 0
    assert "1 test compared" in process.stderr

    calls_hip = harness.on("6", program("googletest"), "--gtest_filter=*where")
    runs_none = harness.on("6", *CHOOSERS[framework]("nothing"))
    script = f"{shlex.join(map(str, calls_hip))} >/dev/null; {shlex.join(map(str, runs_none))}"
    process = harness.hiperr("compare", "--", "sh", "-c", script, cwd=HERE)
    assert process.returncode == 125
    assert "no test" in process.stderr


def test_the_name_of_a_ctest_test_may_hold_dots(tmp_path):
    names = ["sorts 1 ... 9", "sorts 1 ...   Passed", "sorts 1 ..."]
    command = " ".join(f'"{word}"' for word in harness.on("6", program("doctest"), "-tc=Plain"))
    (tmp_path / "CTestTestfile.cmake").write_text(
        "".join(f'add_test("{name}" {command})\n' for name in names)
    )
    process = harness.hiperr("compare", "--", "ctest", "--test-dir", tmp_path)
    assert re.findall("differs: (.*) passes under legacy and fails", process.stderr) == names
    assert "flaky" not in process.stderr


def test_a_ctest_test_that_aborts_does_not_finish(tmp_path):
    calls_hip = shlex.join(map(str, harness.on("6", program("doctest"), "-tc=Plain")))
    (tmp_path / "CTestTestfile.cmake").write_text(f'add_test(a sh -c "{calls_hip} || kill -ABRT $$")\n')
    process = harness.hiperr("compare", "--", "ctest", "--test-dir", tmp_path)
    assert "differs: a passes under legacy and does not finish under sticky" in process.stderr


@pytest.mark.parametrize(
    ("framework", "options"),
    [pytest.param("catch2-3", [], marks=harness.needs_micromamba), ("googletest", ["--gtest_shuffle"])],
)
def test_shuffled_tests_run_in_the_same_order(framework, options):
    process, report = watch("compare", [program(framework), *options])
    first, second = re.findall(r"(?:seeded to:|seed of) (\d+)", process.stdout)[-2:]
    assert (first, report.causes) == (second, [])


def test_a_seed_that_shuffles_nothing_is_no_gap():
    """Catch2 before 3.9 prints a new seed each time, and keeps the declared order. 2 stands in for it."""
    catch2 = harness.shell_words([program("catch2-debian")])
    script = f'echo "Randomness seeded to: $$"; {catch2}'
    process = harness.hiperr("compare", "--soft-gpu", "--", "sh", "-c", script)
    assert (process.stderr.count("running under"), "gap:" in process.stderr) == (2, False)


def test_another_order_is_a_gap():
    shuffled = harness.shell_words(harness.on("6", program("googletest"), "--gtest_shuffle"))
    process = harness.hiperr(
        "compare", "--", "sh", "-c", f"{shuffled} --gtest_random_seed=$(($$ % 99999 + 1))"
    )
    assert "gap: test-order" in process.stderr


@harness.slow
def test_programs_that_print_at_once_are_the_same_every_time(tmp_path):
    one = harness.shell_words(
        harness.on("6", program("googletest"), "--gtest_filter=*where", "--gtest_repeat=5")
    )
    (tmp_path / "Makefile").write_text(f"check: a.run b.run c.run d.run\n%.run:\n\t{one}\n")
    results = [harness.hiperr("compare", "--", "make", "-j4", cwd=tmp_path) for _ in range(15)]
    assert [result.stderr for result in results if result.returncode != 0] == []
