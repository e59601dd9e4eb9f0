"""The `changed` findings of a script that calls HIP through ctypes name the script's own lines."""

import sys

import pytest
from support.harness import hiperr, on

START = """from ctypes import *
hip, stream, out = CDLL("libamdhip64.so"), c_void_p(), c_void_p()
hip.hipStreamCreate(byref(stream))
"""


def report_on(runtime, code, folder):
    (folder / "script.py").write_text(START + code)
    return hiperr("run", "--", *on(runtime, sys.executable, folder / "script.py")).stderr


def line_with(words, report):
    (line,) = (line for line in report.splitlines() if words in line)
    return line


@pytest.mark.parametrize("runtime", ["6", "7"])
def test_the_line_that_began_the_capture(runtime, tmp_path):
    code = "hip.hipStreamBeginCapture(stream, 0)\nassert hip.hipDeviceSetCacheConfig(0) == 0\n"
    report = report_on(runtime, code, tmp_path)
    assert "script.py:4" in line_with("capture begun by hipStreamBeginCapture", report)
    assert "script.py:5" in line_with("call of hipDeviceSetCacheConfig", report)


def test_the_line_that_invalidated_the_capture(tmp_path):
    code = """hip.hipStreamBeginCapture(stream, 0)
if hip.hipMalloc(byref(out), c_size_t(1)): hip.hipGetLastError()
if hip.hipStreamEndCapture(stream, byref(out)): print("no graph")
"""
    assert "script.py:5" in line_with("capture invalidated by hipMalloc", report_on("7", code, tmp_path))


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ("hip.hipStreamDestroy(stream)", "this stream is destroyed"),
        ("stream = create_string_buffer(4096)", "this is no live stream"),
    ],
)
def test_a_dead_stream_is_not_blamed_on_ctypes(step, says, tmp_path):
    report = report_on("6", f"{step}\nif hip.hipStreamQuery(stream): hip.hipGetLastError()\n", tmp_path)
    assert says in report
    assert "script.py:5" in line_with("used by hipStreamQuery", report)
    assert "libffi" not in report
