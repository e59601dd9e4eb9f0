"""The sequences of known_answers.tsv, which holds what the bare releases answer to each step."""

import csv
from pathlib import Path

import pytest
from conformance.pairings import differing_moves, every_pairing, is_reader, play
from support.harness import OWN_RULE, preloaded, release_of

with Path(__file__).with_name("known_answers.tsv").open(newline="") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))
SCRIPTS = [row["script"] for row in ROWS]
# During a capture, HIP 5.7 refuses fewer calls than 6.4, and 5.2 none. 5.2 also lacks two functions.
OTHER_RESULTS = {
    "5.7": {
        "capture malloc bad_device launch get",
        "capture bad_device sync_device get",
        "capture bad_device sync_device ext",
    }
}
OTHER_RESULTS["5.2"] = OTHER_RESULTS["5.7"] | {
    "oom driver_error_string driver_error_name get",
    "ok driver_error_string_bad driver_error_name_bad get",
    *(
        f"capture bad_device {step} {reader}"
        for step in ("memset_async", "memset_null", "sync_stream", "query_captured")
        for reader in ("get", "ext")
    ),
}


def known(runtime):
    return {row["script"]: row[release_of(runtime)].split() for row in ROWS}


def answers(runtime, left_out=(), env=None):
    return dict(zip(SCRIPTS, play(runtime, SCRIPTS, left_out, env), strict=True))


def alike_but_for_the_code(own, reference):
    """Whether two releases treat a move alike, if failures that both store count as the same."""
    both_store_a_failure = all(move.stored not in ("0", "nothing") for move in (own, reference))
    return both_store_a_failure or (own.result, own.stored) == (reference.result, reference.stored)


def successes(runtime, script):
    steps = zip(script.split(), known(runtime)[script], strict=True)
    return [answer == "0" for step, answer in steps if not is_reader(step)]


@pytest.mark.parametrize("runtime", OWN_RULE)
def test_bare_runtime(runtime):
    assert answers(runtime) == known(runtime)


@pytest.mark.parametrize("runtime", OWN_RULE)
def test_logging_and_recording_change_no_answer(runtime, tmp_path):
    log = tmp_path / "log"
    assert answers(runtime, env=preloaded(log="calls", log_file=log, record_dir=tmp_path)) == known(runtime)
    assert "hipErrorOutOfMemory" in log.read_text()


@every_pairing
def test_mode_gives_its_references_answers(pairing):
    differing = differing_moves(pairing)
    recoded = {number: pair for number, pair in differing.items() if alike_but_for_the_code(*pair)}
    got = answers(pairing.runtime, differing.keys() - recoded.keys(), pairing.environment(log="calls"))
    compared = [
        script
        for script in SCRIPTS
        if "skipped" not in got[script]
        and successes(pairing.runtime, script) == successes(pairing.reference, script)
    ]
    is_across_5 = pairing.runtime == "5" != pairing.reference
    assert set(SCRIPTS) - set(compared) == (OTHER_RESULTS[release_of("5")] if is_across_5 else set())

    wanted = known(pairing.reference)
    for script in compared:
        # Return codes are never translated, so the runtime underneath has its way with those.
        own_code = {
            theirs.stored: own.stored for own, theirs in recoded.values() if own.step in script.split()
        }
        for step, answer, reference in zip(script.split(), got[script], wanted[script], strict=True):
            assert answer in (reference, own_code.get(reference)), f"{step} in '{script}': {got[script]}"
