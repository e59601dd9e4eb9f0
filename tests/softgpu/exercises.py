"""Starts the programs that are made of exercises."""

import resource

import pytest
from support.harness import RUNTIMES, answers, on, run, script, slow

ILLEGAL_ADDRESS, LAUNCH_FAILURE = 700, 719

every_runtime = pytest.mark.parametrize("runtime", RUNTIMES)
# For what the release has no part in.
newest_runtime = pytest.mark.parametrize(
    "runtime", [runtime if runtime == "7" else pytest.param(runtime, marks=slow) for runtime in RUNTIMES]
)

COMPILE = """
rtc, program, size = CDLL("libhiprtc.so.7"), c_void_p(), c_size_t()
assert rtc.hiprtcCreateProgram(byref(program), {source!r}.encode(), b"kernels.hip", 0, None, None) == 0
options = [option.encode() for option in {options!r}]
failed = rtc.hiprtcCompileProgram(program, len(options), (c_char_p * len(options))(*options))
kind = "ProgramLog" if failed else "Code"
rtc[f"hiprtcGet{{kind}}Size"](program, byref(size))
output = ctypes.create_string_buffer(size.value)
rtc[f"hiprtcGet{{kind}}"](program, output)
assert not failed, output.value.decode()
open({file!r}, "wb").write(output)
"""


def compile_kernels(source, target, file, *options):
    """With hipRTC 7.2, which has LLVM 22."""
    options = [f"--offload-arch={target}", "-O2", *options]
    answers(script("7", COMPILE.format(source=source, options=options, file=str(file))))
    return file


def switch_core_dumps_off():
    """With them on, HIP 7 too aborts on a fault."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Program:
    def __init__(self, name):
        self.path = f"tests/softgpu/{name}"

    def start(self, runtime, *args, **settings):
        variables = {f"SOFTHSA_{name.upper()}": value for name, value in settings.items()}
        return run(on(runtime, self.path, *args), variables, preexec_fn=switch_core_dumps_off)

    def output(self, runtime, *args, **settings):
        result = self.start(runtime, *args, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout
