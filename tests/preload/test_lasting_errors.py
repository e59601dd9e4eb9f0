"""Errors that cannot be cleared reach the program in every mode."""

import pytest
from support.harness import RUNTIMES, answers, preloaded, script

pytestmark = pytest.mark.parametrize("mode", ["native", "legacy", "sticky"])
READS = "answer(get(), get(), hip.hipGetDevice(byref(c_int())), peek(), get(), get(), peek())"


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_no_device(mode, runtime):
    no_device = {"SOFTHSA_GPUS": 0}
    bare = answers(script(runtime, READS, no_device))
    assert bare[2:5] == [100] * 3
    assert answers(script(runtime, READS, no_device | preloaded(mode=mode))) == bare


def test_faulted_gpu(mode):
    code = "ok(); assert CDLL('libhsa-runtime64.so.1').softhsa_fault(); answer(peek()); " + READS
    bare = answers(script("7", code))
    assert bare[0] == 700
    assert answers(script("7", code, preloaded(mode=mode))) == bare
