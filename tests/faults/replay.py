"""Captures a launch of module.hip's kernel with a stride that is far too large, and replays the graph."""

import sys
from ctypes import CDLL, addressof, byref, c_long, c_size_t, c_void_p

hip = CDLL("libamdhip64.so")
module, kernel, stream, graph, executable, numbers = (c_void_p() for _ in range(6))
stride = c_long(1 << 22)
arguments = (c_void_p * 2)(addressof(numbers), addressof(stride))

library = CDLL(sys.argv[1]) if sys.argv[1].endswith(".so") else None
if not library:
    assert hip.hipModuleLoad(byref(module), sys.argv[1].encode()) == 0
    assert hip.hipModuleGetFunction(byref(kernel), module, b"scatter") == 0
assert hip.hipMalloc(byref(numbers), c_size_t(4096)) == 0
assert hip.hipStreamCreate(byref(stream)) == 0
assert hip.hipStreamBeginCapture(stream, 0) == 0
if library:
    assert library.launch_scatter(numbers, stride, stream) == 0
else:
    assert hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, stream, arguments, None) == 0
assert hip.hipStreamEndCapture(stream, byref(graph)) == 0
assert hip.hipGraphInstantiate(byref(executable), graph, None, None, c_size_t(0)) == 0
assert hip.hipGraphLaunch(executable, stream) == 0  # replay
assert hip.hipStreamSynchronize(stream) == 0
