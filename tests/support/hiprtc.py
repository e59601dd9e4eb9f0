"""Compiles kernels for targets that the installed hipcc does not know."""

from support.harness import answers, script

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
