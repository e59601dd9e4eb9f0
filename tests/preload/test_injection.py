"""HIPERR_FAIL."""

import pytest
from support.harness import OWN_RULE, answers, preloaded, script


@pytest.mark.parametrize("runtime", OWN_RULE)
@pytest.mark.parametrize("mode", ["native", "legacy", "sticky"])
def test_injected_failure_reaches_the_readers_as_a_real_one_does(runtime, mode):
    readers = "peek(), get(), get()" if runtime == "5" else "ext(), peek(), ext(), get(), get()"
    code = f"""
    for before in ok, oom:
        for after in ok, lambda: None:
            before(); answer(hip.hipSetDevice(DEVICE)); after(); answer({readers})
    """
    real = script(runtime, code.replace("DEVICE", "99"), preloaded(mode=mode) if mode != "native" else {})
    injected = script(runtime, code.replace("DEVICE", "0"), preloaded(mode=mode, fail="hipSetDevice:101"))
    assert answers(injected) == answers(real)


def test_only_the_nth_call_fails_and_it_does_not_run():
    code = """
    for device in 1, 0, 1, 0:
        current = c_int()
        answer(hip.hipSetDevice(device)); hip.hipGetDevice(byref(current)); answer(current.value)
    """
    env = preloaded(fail="hipSetDevice:hipErrorInvalidDevice@2,hipSetDevice:3@4")
    assert answers(script("7", code, env)) == [0, 1, 101, 1, 0, 1, 3, 1]


def test_written_name_covers_the_symbol_that_the_header_picks():
    code = "answer(hip.hipGetDevicePropertiesR0600(ctypes.create_string_buffer(4096), 0))"
    assert answers(script("7", code, preloaded(fail="hipGetDeviceProperties:1"))) == [1]


@pytest.mark.parametrize(("mode", "read"), [("legacy", 600), ("sticky", 0)])
def test_injected_not_ready_follows_the_rule(mode, read):
    env = preloaded(mode=mode, fail="hipStreamQuery:hipErrorNotReady")
    assert answers(script("7", "answer(hip.hipStreamQuery(None), get())", env)) == [600, read]


def test_log_marks_it_at_both_ends():
    log = script("7", "malloc(64); ok(); get()", preloaded(log="errors", fail="hipMalloc:2")).stderr
    assert "hipMalloc(64 bytes) = hipErrorOutOfMemory (injected) at" in log
    assert "left by hipMalloc(64 bytes) (injected) at" in log


def test_function_of_the_other_platform_gets_a_warning():
    assert (
        "this runtime has no cudaThreadExit" in script("7", "ok()", preloaded(fail="cudaThreadExit:1")).stderr
    )
