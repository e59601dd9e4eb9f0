"""What the scripts of harness.script() start from: HIP through ctypes, and short names for common steps."""

import ctypes
import json
import os
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_int, c_size_t, c_void_p  # noqa: F401

MiB = 1 << 20
libc = CDLL(None, use_errno=True)
libc.dlsym.restype = libc.dlvsym.restype = c_void_p
libc.dlerror.restype = c_char_p


class Runtime:
    """Loads HIP only when it is first used."""

    name = "libamdhip64.so"

    def __getattr__(self, function):
        if "library" not in vars(self):
            self.library = CDLL(self.name, use_errno=True)
        return getattr(self.library, function)


hip = Runtime()


def malloc(size):
    pointer = c_void_p(1)
    return hip.hipMalloc(byref(pointer), c_size_t(size)), pointer.value


def free(pointer):
    return hip.hipFree(c_void_p(pointer))


def oom():
    assert malloc(1 << 40)[0] == 2


def ok():
    assert hip.hipGetDevice(byref(c_int())) == 0


def get():
    return hip.hipGetLastError()


def peek():
    return hip.hipPeekAtLastError()


def ext():
    return hip.hipExtGetLastError()


def memory_info():
    free, total = c_size_t(), c_size_t()
    assert hip.hipMemGetInfo(byref(free), byref(total)) == 0
    return free.value, total.value


def plugin(name="libplugin.so", mode=ctypes.RTLD_LOCAL):
    return CDLL(os.path.join(os.environ["BUILD_DIR"], "tests/loader", name), mode)


def answer(*values):
    print(json.dumps(values), flush=True)
