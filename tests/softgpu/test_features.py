"""The kernels of features.hip, as hipcc (LLVM 15) and hipRTC 7.2 (LLVM 22) compile them.

hipRTC also has their argument preloaded into registers.
"""

import json
import re
from pathlib import Path

import pytest
from softgpu.exercises import ILLEGAL_ADDRESS, LAUNCH_FAILURE, switch_core_dumps_off
from support.harness import BUILD, script
from support.hiprtc import compile_kernels

SOURCE = Path(__file__).with_name("features.hip")
FAULTS = {
    "failed_assertion": (LAUNCH_FAILURE, "trapped"),
    "endless_recursion": (ILLEGAL_ADDRESS, "bytes of scratch memory"),
    "call_through_null": (ILLEGAL_ADDRESS, "jumped to 0x0, outside its code object"),
}
FEATURES = [name for name in re.findall(r"^FEATURE\((\w+)", SOURCE.read_text(), re.M) if name not in FAULTS]

LAUNCH = """
module, function, memory = c_void_p(), c_void_p(), c_void_p(malloc(4096)[1])
assert hip.hipModuleLoad(byref(module), {path!r}.encode()) == 0
for name in {names!r}:
    assert hip.hipModuleGetFunction(byref(function), module, name.encode()) == 0
    assert hip.hipMemset(memory, 0, c_size_t(4096)) == 0
    arguments, tally = (c_void_p * 1)(ctypes.addressof(memory)), (c_int * 2)()
    assert hip.hipModuleLaunchKernel(function, 2, 1, 1, 128, 1, 1, 1024, None, arguments, None) == 0
    status = hip.hipDeviceSynchronize() or hip.hipMemcpyDtoH(tally, memory, c_size_t(8))
    libc.fflush(None)
    answer([name, status, tally[0] > 0, tally[1]])
"""


@pytest.fixture(scope="module")
def code_objects(tmp_path_factory):
    file = tmp_path_factory.mktemp("features") / "features.hsaco"
    compile_kernels(SOURCE.read_text(), "gfx90a", file, "-mllvm", "-amdgpu-kernarg-preload-count=1")
    return {"hipcc": str(BUILD / "tests/softgpu/features.hsaco"), "hiprtc": str(file)}


def launch(runtime, path, names):
    """What each kernel came to, and all that was printed."""
    result = script(runtime, LAUNCH.format(path=path, names=names), preexec_fn=switch_core_dumps_off)
    assert result.returncode == 0, result.stderr
    lines = re.findall(r"^ ?\[(\[.*)\]$", result.stdout, re.M)
    return list(map(json.loads, lines)), result.stdout + result.stderr


@pytest.mark.parametrize(
    ("compiler", "runtime"),
    [("hipcc", "5"), ("hipcc", "6"), ("hipcc", "7"), ("hiprtc", "6"), ("hiprtc", "7")],
)
def test_every_check_of_every_kernel_holds(code_objects, compiler, runtime):
    outcomes, output = launch(runtime, code_objects[compiler], FEATURES)
    assert outcomes == [[name, 0, True, 0] for name in FEATURES]
    assert "\n 8.75 text -70 F\n" in output


@pytest.mark.parametrize("compiler", ["hipcc", "hiprtc"])
@pytest.mark.parametrize("name", FAULTS)
def test_a_mistake_is_a_gpu_fault(code_objects, compiler, name):
    outcomes, output = launch("7", code_objects[compiler], [name])
    error, words = FAULTS[name]
    assert outcomes == [[name, error, False, 0]]
    assert re.search(f"^softhsa: GPU fault: kernel {name}, .*{words}", output, re.M)
