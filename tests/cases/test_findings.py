"""`hiperr run` gives each broken case exactly its finding, and each fixed one none."""

import pytest
from support import harness
from support.cases import CASES, CHECKED, GRANTED, SMALL_CARD, assert_findings, assert_status, launch

sampled = pytest.mark.parametrize("runtime", harness.SAMPLED_REFERENCES)
OVERCOMMITTING = {"SOFTHSA_OVERCOMMIT": 1}


@pytest.mark.parametrize("runtime", harness.REFERENCES)
@pytest.mark.parametrize("case", CASES.values(), ids=str)
def test_broken(runtime, case, tmp_path):
    process, findings = launch(tmp_path, harness.on(runtime, f"kernels/{case}"))
    assert_status(case, harness.OWN_RULE[runtime], process)
    assert_findings(case, process, findings)


@sampled
@pytest.mark.parametrize("case", CASES.values(), ids=str)
def test_fixed(runtime, case, tmp_path):
    process, findings = launch(tmp_path, harness.on(runtime, f"kernels/{case}", "--fixed"))
    assert (process.returncode, findings) == (0, []), process.stderr
    assert CHECKED in process.stdout


@sampled
def test_the_reader_inside_rocprim_is_its_launch_check(runtime, tmp_path):
    process, [finding] = launch(tmp_path, harness.on(runtime, "kernels/out_of_memory"))
    frame = finding["reader"]["frames"][0]
    with open(frame["file"]) as header:
        assert "SYNC_AND_RETURN_ON_ERROR" in header.readlines()[frame["line"] - 1]
    assert f"device_scan.hpp:{frame['line']}" in process.stderr


@sampled
def test_too_large_yet_granted(runtime, tmp_path):
    process, findings = launch(tmp_path, harness.on(runtime, "kernels/too_large"), env=OVERCOMMITTING)
    assert "too large: granted" in process.stdout
    assert_findings(GRANTED, process, findings)


@sampled
@pytest.mark.parametrize(
    ("args", "options", "outcome"),
    [(["--fixed"], [], "not tried"), ([], ["--memory-limit", "device"], "refused")],
)
def test_too_large_once_it_is_not_granted(runtime, args, options, outcome, tmp_path):
    command = harness.on(runtime, "kernels/too_large", *args)
    process, findings = launch(tmp_path, command, *options, env=OVERCOMMITTING)
    assert f"too large: {outcome}" in process.stdout
    assert (process.returncode, findings) == (0, [])


@sampled
def test_a_memory_limit_shows_what_a_small_card_would(runtime, tmp_path):
    process, findings = launch(tmp_path, harness.on(runtime, "kernels/small_card"), "--memory-limit", "256M")
    assert_status(SMALL_CARD, harness.OWN_RULE[runtime], process)
    assert_findings(SMALL_CARD, process, findings)


@sampled
def test_the_fixed_suite_is_clean_on_a_small_card(runtime, tmp_path):
    command = harness.on(runtime, "kernels/small_card", "--fixed")
    process, findings = launch(tmp_path, command, "--memory-limit", "256M")
    assert "[  SKIPPED ] Table.Large" in process.stdout
    assert (process.returncode, findings) == (0, [])
