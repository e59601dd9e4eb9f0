"""A test that gets another test's failure under both rules."""

import json
from pathlib import Path

import pytest
from support import harness
from support.programs import build, line_of

HERE = Path(__file__).parent
SOURCE = HERE / "cross_test.cpp"


@pytest.fixture(scope="module", params=[pytest.param("-O0", marks=harness.slow), "-O2"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("cross_test") / "app"
    return build(path, SOURCE, "-g", request.param, "-lgtest", compiler="g++")


@pytest.fixture(params=harness.REFERENCES)
def findings_of(request, program, tmp_path):
    def run(tests, **env):
        command = harness.on(request.param, program, f"--gtest_filter={tests}")
        harness.hiperr("run", "--json", tmp_path / "r.json", "--", *command, env=env)
        return json.loads((tmp_path / "r.json").read_text())["findings"]

    return run


def test_both_tests_are_named(findings_of):
    [finding] = findings_of("Order.*")
    assert (finding["kind"], finding["severity"]) == ("cross-test", "warning")
    assert (finding["origin"]["test"], finding["reader"]["test"]) == ("Order.Refuses", "Order.StartsClean")
    assert finding["fix"] == (
        "call (void)hipGetLastError() where the failure is handled, "
        f"after cross_test.cpp:{line_of(SOURCE, '(77)')}"
    )


@pytest.mark.parametrize("test", ["Order.Refuses", "Clears.OneSlot"])
def test_where_a_listener_reads_ext_the_fix_clears_that_slot_too(test, findings_of):
    [finding] = findings_of(test, LISTEN=1)
    assert (finding["kind"], finding["origin"]["test"]) == ("cross-test", test)
    assert finding["reader"]["frames"][0]["line"] == line_of(SOURCE, "the listener reads")
    assert finding["fix"].startswith("call (void)hipGetLastError() and (void)hipExtGetLastError() where")


def test_correct_tests_get_nothing(findings_of):
    assert findings_of("Clears.BothSlots", LISTEN=1) == []
    assert findings_of("Clears.*:Own.*") == []
