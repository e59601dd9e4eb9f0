"""run_time.py FILE OPTION...: compiles kernels.hpp with hipRTC, and misuses each of its kernels."""

import sys
from ctypes import (
    CDLL,
    addressof,
    byref,
    c_bool,
    c_char_p,
    c_long,
    c_size_t,
    c_uint,
    c_void_p,
    create_string_buffer,
)

rtc, hip = CDLL("libhiprtc.so.7"), CDLL("libamdhip64.so")
program, module, size = c_void_p(), c_void_p(), c_size_t()
source = f'#include "{sys.argv[1]}"\ntemplate __global__ void fill(int *, long);'
options = [option.encode() for option in ["-g", *sys.argv[2:]]]
assert rtc.hiprtcCreateProgram(byref(program), source.encode(), b"main.hip", 0, None, None) == 0
assert rtc.hiprtcCompileProgram(program, len(options), (c_char_p * len(options))(*options)) == 0
assert rtc.hiprtcGetCodeSize(program, byref(size)) == 0
code = create_string_buffer(size.value)
assert rtc.hiprtcGetCode(program, code) == 0
assert hip.hipModuleLoadData(byref(module), code) == 0


def launch(name, blocks, threads, *values):
    kernel, arguments = c_void_p(), (c_void_p * len(values))(*map(addressof, values))
    assert hip.hipModuleGetFunction(byref(kernel), module, name) == 0
    assert hip.hipModuleLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, None, arguments, None) == 0


numbers = c_void_p()
assert hip.hipMalloc(byref(numbers), c_size_t(4000)) == 0
launch(b"_Z4fillIiEvPT_l", 4, 256, numbers, c_long(1))
launch(b"shift", 1, 64, numbers, c_uint(1))
launch(b"rotate", 1, 256, numbers, c_bool(False))
launch(b"rotate", 1, 256, c_void_p(), c_bool(True))
assert hip.hipDeviceSynchronize() != 0
