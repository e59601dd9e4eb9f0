"""hiperr/check.h gives the same answers on the bare runtimes of both rules."""

import pytest
from support import harness

pytestmark = pytest.mark.parametrize("runtime", harness.RUNTIMES)


def test_each_check_reports_only_its_own_error_and_leaves_none(runtime):
    is_5_7_or_6 = harness.release_of(runtime).startswith(("5.7", "6"))
    refused = "hipErrorInvalidValue" if is_5_7_or_6 else "hipErrorInvalidConfiguration"
    reported = {
        "good call": "hipSuccess",
        "good launch": "hipSuccess",
        "good launch, waited for": "hipSuccess",
        "tolerated": "hipSuccess",
        "not tolerated": "hipErrorInvalidValue",
        "bad call": "hipErrorInvalidDevice",
        "bad launch": refused,
        "bad launch, waited for": refused,
    }
    process = harness.run(harness.on(runtime, "tests/cases/check_launches"))
    assert process.stdout.splitlines() == [
        f"{name}: {error}, hipSuccess, 1" for name, error in reported.items()
    ]


def test_by_default_a_failure_is_printed_and_ends_the_process(runtime):
    process = harness.run(harness.on(runtime, "tests/cases/check_calls"))
    assert (process.returncode, process.stdout) == (1, "oversized: 1\nsmall: 0\n")
    assert process.stderr.endswith("check_calls.c:9: hipSetDevice(9999) failed: hipErrorInvalidDevice\n")
