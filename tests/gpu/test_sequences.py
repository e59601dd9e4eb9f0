"""The random call sequences of tests/conformance, against bare CUDA, which has always been sticky."""

import functools
import os

import pytest
from support import harness
from support.nvidia import each_release, needs_gpu, preloaded, program

pytestmark = [needs_gpu, each_release]
SEQUENCES = int(os.environ.get("CONFORMANCE_SEQUENCES", 1000))


@functools.cache
def hashes(release, **settings):
    command = [program(release, "sequences"), "run", 0, SEQUENCES]
    process = harness.run(command, preloaded(**settings) if settings else None, timeout=60 + SEQUENCES / 20)
    assert process.returncode == 0, process.stderr
    return process.stdout.split()


def mismatching_seeds(release, **settings):
    pairs = zip(range(SEQUENCES), hashes(release), hashes(release, **settings), strict=True)
    return [seed for seed, bare, shimmed in pairs if bare != shimmed]


@pytest.mark.parametrize("mode", ["sticky", "native"])
def test_the_answers_are_bare_cuda_s(release, mode):
    assert mismatching_seeds(release, mode=mode, log="errors", log_file=os.devnull) == []


def test_the_sequences_tell_the_rules_apart(release):
    assert len(mismatching_seeds(release, mode="legacy", log="off")) > SEQUENCES // 5
