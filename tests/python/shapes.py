"""The ways in which scripts treat results. A comment names each line at which a finding must point.

The arguments are how often each shape runs, and "traced" for what coverage tools do to the interpreter.
"""

import asyncio
import ctypes
import sys
import threading

import extension

hip = ctypes.CDLL("libamdhip64.so.5")
checked = ctypes.CDLL("libamdhip64.so.5")
ONE = ctypes.c_size_t(1)
SHAPES = []
RESULTS = []  # a result that every caller drops would be a drain


def shape(function):
    SHAPES.append(function)
    return function


def fail():
    """Hands the result on, so that each caller is the line to change."""
    return hip.hipHostRegister(None, ONE, 0)


def read():
    return hip.hipGetLastError()


def go_on():
    hip.hipSetDevice(0)


@shape
def plain():
    assert hip.hipHostRegister(None, ONE, 0) != 0  # left: plain
    go_on()
    return hip.hipGetLastError() == 0  # read: plain


@shape
def through_helpers():
    if fail():  # left: through_helpers
        go_on()
    return read() == 0  # read: through_helpers


@shape
def over_several_lines():
    failed = hip.hipHostRegister(  # left: over_several_lines
        None,
        ONE,
        0,
    )
    go_on()
    return failed, hip.hipGetLastError()  # read: over_several_lines


@shape
def ignored():
    hip.hipHostRegister(None, ONE, 0)  # lost: ignored
    go_on()


@shape
def cleared():
    for clear in range(13):
        assert fail()
        go_on()
        if clear == 0:
            hip.hipGetLastError()
        elif clear == 1:
            _ = hip.hipGetLastError()
        elif clear == 2:
            read()
        elif clear == 3:
            hip.hipGetLastError(*())
        elif clear == 4:
            extension.last_error()
        elif clear == 5:
            (lambda: read())()
        elif clear == 6:
            exec("_ = hip.hipGetLastError()")
        elif clear == 7:
            extension.last_error_without_gil(None)
        elif clear == 8:
            extension.get_last_error()
        elif clear == 9:
            earlier = hip.hipGetLastError()  # noqa: F841
        elif clear == 10:
            while hip.hipGetLastError() != 0:
                pass
        elif clear == 11:
            unwanted = extension.get_last_error()  # noqa: F841
        else:
            hip.hipGetLastError(ignored=1)
        assert hip.hipGetLastError() == 0


@shape
def dropped_on_purpose():
    hip.hipHostRegister(None, ONE, 0)
    hip.hipGetLastError()
    for _ in range(2):
        fail()
    read()


@shape
def kept_in_a_name():
    assert fail()  # left: kept_in_a_name
    go_on()
    stored = hip.hipGetLastError()  # read: kept_in_a_name
    return [stored]


@shape
def with_errcheck():
    checked.hipGetLastError.errcheck = lambda result, *_: result
    assert fail()  # left: with_errcheck
    go_on()
    checked.hipGetLastError()  # read: with_errcheck


@shape
def in_extension():
    extension.try_to_pin()  # left: in_extension
    go_on()
    extension.warn_of_error()  # read: in_extension


@shape
def in_thread():
    def work():
        assert fail()  # left: work
        go_on()
        RESULTS.append(hip.hipGetLastError())  # read: work

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


@shape
def from_two_callers_in_thread():
    def first():
        assert fail()  # left: first
        go_on()
        return [read()]  # read: first

    def later():
        assert fail()  # left: later
        go_on()
        return [read()]  # read: later

    thread = threading.Thread(target=lambda: RESULTS.extend(function() for function in (first, later)))
    thread.start()
    thread.join()


@shape
def in_generator_and_coroutine():
    def generate():
        yield fail()  # left: generate

    async def resume():
        await asyncio.sleep(0)
        return [hip.hipGetLastError()]  # read: resume

    list(generate())
    go_on()
    asyncio.run(resume())


@shape
def in_constructor_and_finalizer():
    class Größe:
        def __init__(self):
            self.result = fail()  # left: __init__
            go_on()

        def __del__(self):
            self.result = read()  # read: __del__

    Größe()


@shape
def 名前():
    assert fail()  # left: 名前
    go_on()
    return [read()]  # read: 名前


def trace(*_):
    return trace


if __name__ == "__main__":
    if "traced" in sys.argv:
        sys.settrace(trace)
    SHAPES.sort(key=lambda function: function is ignored)
    for function in SHAPES:
        for _ in range(1 if function is ignored else int(sys.argv[1])):
            RESULTS.append(function())
