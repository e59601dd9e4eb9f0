"""Every way to allocate device memory, for scripts. Each gives the result, the outputs, and how to free."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_void_p

from support.hip_script import MiB, free, hip, malloc

UNTOUCHED = 1


class Extent(ctypes.Structure):
    _fields_ = [("width", c_size_t), ("height", c_size_t), ("depth", c_size_t)]


def outcome(result, pointer, release, *outputs):
    state = {UNTOUCHED: "untouched", None: "null", 0: "null"}.get(pointer, "set")
    return [result, state, *outputs], (lambda: release(pointer)) if result == 0 else None


def current_device():
    device = c_int()
    hip.hipGetDevice(byref(device))
    return device.value


def new_stream():
    stream = c_void_p()
    assert hip.hipStreamCreate(byref(stream)) == 0
    return stream


def plain(size):
    return outcome(*malloc(size), free)


def with_flags(size):
    pointer = c_void_p(UNTOUCHED)
    return outcome(hip.hipExtMallocWithFlags(byref(pointer), c_size_t(size), 0), pointer.value, free)


def pitched(size, width=MiB - 100):
    pointer, pitch = c_void_p(UNTOUCHED), c_size_t()
    result = hip.hipMallocPitch(byref(pointer), byref(pitch), c_size_t(width), c_size_t(size // MiB))
    return outcome(result, pointer.value, free, pitch.value)


def three_d(size):
    fields = (c_size_t * 4)(UNTOUCHED)
    return outcome(hip.hipMalloc3D(fields, Extent(4096, 256, size // MiB)), fields[0], free, *fields[1:])


def handle(size):
    created, properties = c_void_p(UNTOUCHED), (c_int * 8)(1, 0, 1, current_device())
    result = hip.hipMemCreate(byref(created), c_size_t(size), properties, c_size_t(0))
    return outcome(result, created.value, lambda pointer: hip.hipMemRelease(c_void_p(pointer)))


def stream_ordered(size, pool=None, stream=None):
    def release(pointer):
        return hip.hipFreeAsync(c_void_p(pointer), stream) or hip.hipStreamSynchronize(stream)

    pointer, stream = c_void_p(UNTOUCHED), stream or new_stream()
    if pool:
        result = hip.hipMallocFromPoolAsync(byref(pointer), c_size_t(size), pool, stream)
    else:
        result = hip.hipMallocAsync(byref(pointer), c_size_t(size), stream)
    return outcome(result, pointer.value, release)


def from_pool(size, device=None):
    pool = c_void_p()
    assert hip.hipDeviceGetDefaultMemPool(byref(pool), current_device() if device is None else device) == 0
    return stream_ordered(size, pool)
