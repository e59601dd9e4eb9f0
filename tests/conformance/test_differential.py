"""Random call sequences get the same answers under the library as on the real release that a mode names."""

import functools
import hashlib
import os
import re

import pytest
from conformance.pairings import (
    RULE_CHANGING,
    differing_moves,
    each_of,
    every_pairing,
    moves,
    output_of,
    play,
)
from support.harness import ALL_TESTS, release_of

SEQUENCES = int(os.environ.get("CONFORMANCE_SEQUENCES", 100_000 if ALL_TESTS else 10_000))
SEQUENCES_PER_PROCESS = 100_000


def hashes(runtime, seeds, left_out, env=None):
    return output_of(runtime, "sequences", "run", seeds.start, len(seeds), *left_out, env=env)


def digest(text):
    return hashlib.sha256(text.encode()).digest()


@functools.cache
def bare_digest(runtime, seeds, left_out):
    return digest(hashes(runtime, seeds, left_out))


class Comparison:
    def __init__(self, pairing, env):
        self.pairing = pairing
        self.env = env
        self.left_out = tuple(differing_moves(pairing))

    def mismatching_seeds(self, seeds):
        got = hashes(self.pairing.runtime, seeds, self.left_out, self.env)
        if digest(got) == bare_digest(self.pairing.reference, seeds, self.left_out):
            return []
        wanted = hashes(self.pairing.reference, seeds, self.left_out)
        found = [seed for seed, a, b in zip(seeds, got.split(), wanted.split(), strict=True) if a != b]
        assert found, f"bare HIP {self.pairing.reference} gave different answers in two runs of {seeds}"
        return found

    def first_mismatch(self, candidates):
        """The first list of steps whose answers differ, with both sides' answers."""
        scripts = [" ".join(steps) for steps in candidates]
        got = play(self.pairing.runtime, scripts, self.left_out, self.env)
        wanted = play(self.pairing.reference, scripts, self.left_out)
        return next((case for case in zip(candidates, got, wanted, strict=True) if case[1] != case[2]), None)

    def describe(self, seed):
        """Drops steps from the seed's sequence for as long as the answers still differ."""
        steps = output_of(self.pairing.runtime, "sequences", "print", seed).split()
        shortest = self.first_mismatch([steps])
        if not shortest:
            return f"seed {seed} differs only after the sequences before it: {' '.join(steps)}"
        while shorter := self.first_mismatch(shortenings(shortest[0])):
            shortest = shorter
        steps, got, wanted = (" ".join(words) for words in shortest)
        return f"seed {seed}, shortened: {steps}\n  got:    {got}\n  wanted: {wanted}"

    def report(self, count):
        """None if all is well."""
        for first in range(0, count, SEQUENCES_PER_PROCESS):
            seeds = range(first, min(first + SEQUENCES_PER_PROCESS, count))
            if found := self.mismatching_seeds(seeds):
                return f"{self.pairing}: {len(found)} mismatches in {seeds}; {self.describe(found[0])}"
        return None


def shortenings(steps):
    """The steps without one run of them, the longest runs first."""
    lengths = range(len(steps) - 1, 0, -1)
    return [steps[:at] + steps[at + length :] for length in lengths for at in range(len(steps) - length + 1)]


@every_pairing
def test_no_mismatch(pairing):
    if report := Comparison(pairing, pairing.environment(log="errors")).report(SEQUENCES):
        pytest.fail(report, pytrace=False)


@each_of(RULE_CHANGING)
def test_many_sequences_mismatch_without_the_library(pairing):
    assert len(Comparison(pairing, env=None).mismatching_seeds(range(1000))) > 300


def test_a_mismatch_is_shortened_and_names_its_seed():
    report = Comparison(RULE_CHANGING[1], env=None).report(100)
    shortened = re.search(r"seed \d+, shortened: (.*)\n  got: .* 0\n  wanted: .* [1-9]\d*$", report)
    assert shortened, report
    assert len(shortened[1].split()) <= 3


# The steps that two bare releases do differently, which is no matter of the rule.
NEW_IN_6 = {"bad_direction", "failure_free_async", "graph_null"}
NEW_IN_5_7 = {"<<<1,1,1MiB>>>"} | {
    f"driver_error_{text}{bad}" for text in ("name", "string") for bad in ("", "_bad")
}
EMPTY_LAUNCHES, LARGE_LAUNCHES = {"<<<0,1>>>", "<<<1,0>>>"}, {"<<<1,9999>>>", "launch_9999"}
DIFFERING_STEPS = {
    ("5.2", "6"): NEW_IN_5_7 | NEW_IN_6 | LARGE_LAUNCHES,
    ("5.2", "7"): NEW_IN_5_7 | NEW_IN_6 | EMPTY_LAUNCHES,
    ("5.7", "6"): NEW_IN_6,
    ("5.7", "7"): NEW_IN_6 | EMPTY_LAUNCHES | LARGE_LAUNCHES,
    ("6", "7"): EMPTY_LAUNCHES | LARGE_LAUNCHES | {"launch_null", "query_event"},
}


@every_pairing
def test_only_the_known_steps_are_left_out(pairing):
    # HIP 5 hardly ever invalidates a capture, so most of its moves during one differ.
    left_out = {
        own.step
        for own, _ in differing_moves(pairing).values()
        if pairing.runtime != "5" or own.context in ("idle", "busy")
    }
    assert left_out == DIFFERING_STEPS.get(
        tuple(sorted([release_of(pairing.runtime), pairing.reference])), set()
    )


@pytest.mark.parametrize("runtime", ["6", "7"])
def test_the_moves_hold_every_kind_of_outcome(runtime):
    outcomes = {(move.result, move.stored) for move in moves(runtime)}
    stored = {result for result, kept in outcomes if kept == result}
    assert {"0", "1", "2", "98", "101", "400", "600", "704", "900", "901", "906"} <= stored
    assert {("0", "nothing"), ("1", "nothing"), ("900", "nothing")} <= outcomes
    assert len({move.next_context for move in moves(runtime)}) == 5
