"""Following streams and captures asks nothing of the runtime, and has room for any program."""

import re

import pytest
from changes.sweep import MACHINE
from changes.table import logged_change
from support.harness import answers, preloaded, script

STREAMS = """
def stream():
    handle = c_void_p()
    assert hip.hipStreamCreate(byref(handle)) == 0
    return handle
"""


@pytest.mark.parametrize("runtime", ["6", "7"])
def test_a_capture_costs_the_runtime_no_further_call(runtime, tmp_path):
    code = """
origin, joined, event = stream(), stream(), c_void_p()
hip.hipEventCreate(byref(event))
hip.hipStreamBeginCapture(origin, 0)
for first, second in (origin, joined), (joined, origin):
    hip.hipEventRecord(event, first)
    hip.hipStreamWaitEvent(second, event, 0)
assert hip.hipStreamEndCapture(origin, byref(c_void_p())) == 0
hip.hipStreamDestroy(origin)
"""

    def calls(env):
        result = script(runtime, STREAMS + code, env | {"AMD_LOG_LEVEL": 3})
        assert result.returncode == 0, result.stderr
        return re.findall(r" (hip\w+) \(", result.stderr)

    assert "hipStreamEndCapture" in calls({})
    assert calls(preloaded(record_dir=tmp_path)) == calls({})


def test_captures_beyond_the_limit_work_as_a_gap_and_later_ones_are_followed():
    code = """
streams = [stream() for _ in range(1100)]
results = {hip.hipStreamBeginCapture(each, 2) for each in streams}
results |= {hip.hipStreamEndCapture(each, byref(c_void_p())) for each in streams}
results.add(hip.hipDeviceSetCacheConfig(0))
hip.hipStreamBeginCapture(streams[-1], 0)
answer(*results, hip.hipDeviceSetSharedMemConfig(1))
"""
    result = script("6", STREAMS + code, preloaded(log="errors") | MACHINE)
    assert answers(result) == [0, 0]
    [gap, line] = result.stderr.splitlines()
    assert "1024 streams capture at once" in gap
    assert "hipDeviceSetSharedMemConfig" in line
    assert logged_change(line) == ("strict-capture", 900)
