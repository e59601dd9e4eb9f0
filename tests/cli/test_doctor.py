import os
import shutil
import struct
import zlib

import pytest
from support.harness import BUILD, OWN_RULE, SOURCE, hiperr, runtime_folder
from support.programs import compile_c

PROGRAM = BUILD / "tests/cli/allocations"
EMPTY = "int main(void) {}"


def assert_problem(program, words, **options):
    result = hiperr("doctor", program, **options)
    assert result.returncode == 1
    assert words in result.stdout
    assert "verdict: hiperr will not work" in result.stdout


def linked_with(folder, name, library_source, source):
    library = compile_c(folder / name, library_source, "-shared", "-fPIC", f"-Wl,-soname,{name}")
    return compile_c(folder / "program", source, "-Wl,--no-as-needed,-rpath,$ORIGIN", library)


@pytest.mark.parametrize(("runtime", "rule"), OWN_RULE.items())
def test_runtime_and_rule(runtime, rule):
    folder = runtime_folder(runtime)
    preview = {"DEBUG_HIP_7_PREVIEW": 1} if runtime.endswith("preview") else {}
    result = hiperr("doctor", BUILD / "kernels/out_of_memory", env={"LD_LIBRARY_PATH": folder} | preview)
    assert f"runtime: {(folder / 'libamdhip64.so').resolve()}\nrule:    {rule}:" in result.stdout
    assert "does not know" not in result.stdout


def test_a_runtime_can_be_named_itself():
    assert "rule:    sticky" in hiperr("doctor", runtime_folder("7") / "libamdhip64.so").stdout


def test_a_sound_program_gets_no_warning():
    result = hiperr("doctor", PROGRAM)
    assert result.returncode == 0
    assert result.stdout.endswith("verdict: the preload will work\n")


def test_without_a_program_it_lists_the_runtimes():
    result = hiperr("doctor")
    assert (result.returncode, result.stderr) == (0, "")
    assert "libamdhip64.so" in result.stdout
    assert "libhiperr.so" in result.stdout


def test_no_code_of_the_program_runs(tmp_path):
    trace = '#include <stdio.h>\n__attribute__((constructor)) static void f(void) { fopen("ran", "w"); }'
    result = hiperr("doctor", linked_with(tmp_path, "libtrace.so", trace, trace + EMPTY), cwd=tmp_path)
    assert "is not linked with HIP or CUDA" in result.stdout
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static_link(flag, tmp_path):
    assert_problem(compile_c(tmp_path / "program", EMPTY, flag), "is statically linked")


def test_32_bit_program(tmp_path):
    assert_problem(compile_c(tmp_path / "program", "void _start(void) {}", "-m32", "-nostdlib"), "32-bit")


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file to another user")
def test_setuid_program(tmp_path):
    program = shutil.copy(PROGRAM, tmp_path)
    os.chown(program, 1, -1)
    os.chmod(program, 0o4755)
    assert_problem(program, "is setuid")


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("int cudaGetLastError(void) { return 0; }", []),
        ('__attribute__((section(".nvFatBinSegment"))) int kernels = 1;', ["-s"]),
    ],
    ids=["with symbols", "stripped"],
)
def test_static_cuda_runtime(source, flags, tmp_path):
    assert_problem(compile_c(tmp_path / "program", source + EMPTY, *flags), "-cudart shared")


def test_shared_cuda_runtime(tmp_path):
    runtime = "void __cudaRegisterFatBinary(void) {} void cudaGetLastError(void) {}"
    source = (
        '__attribute__((section(".nvFatBinSegment"))) int kernels = 1; void __cudaRegisterFatBinary(void);'
    )
    source += "int main(void) { __cudaRegisterFatBinary(); }"
    result = hiperr("doctor", linked_with(tmp_path, "libcudart.so.12", runtime, source))
    assert result.returncode == 0
    assert "libhiperr-nvidia.so" in result.stdout
    assert "rule:    sticky" in result.stdout


@pytest.mark.parametrize(
    ("isa", "fits", "executes"),
    [
        ("", True, True),
        (" GFX90A:sramecc+:xnack+", True, True),
        ("gfx1030", False, True),
        ("gfx908", False, False),
    ],
)
def test_kernels_for_the_software_gpu(isa, fits, executes):
    result = hiperr("doctor", "--soft-gpu", BUILD / "kernels/out_of_memory", env={"SOFTHSA_ISA": isa})
    assert (f"has no kernels for the software GPU, a {isa}, but only for gfx90a;" in result.stdout) != fits
    assert ("kernel bodies are skipped" in result.stdout) != executes


def bundle(target, is_compressed):
    name = f"hipv4-amdgcn-amd-amdhsa--{target}".encode()
    plain = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<4Q", 1, 0, 0, len(name)) + name
    packed = zlib.compress(plain)
    return (
        b"CCOB" + struct.pack("<HHIIQ", 2, 0, 24 + len(packed), len(plain), 0) + packed
        if is_compressed
        else plain
    )


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize(
    ("card", "targets", "named"),
    [
        ("gfx90a:xnack-", ["gfx1100", "gfx90a:xnack+"], "gfx1100, gfx90a:xnack+;"),
        ("gfx90a", ["gfx1100", "gfx90a:xnack-"], None),
        ("gfx90a", ["gfx9-4-generic"], "gfx9-4-generic;"),
        ("gfx942", ["gfx9-4-generic"], None),
    ],
)
def test_the_targets_of_every_bundle_count(card, targets, named, is_compressed, tmp_path):
    bundles = b"".join(bundle(target, is_compressed) for target in targets)
    source = f'__attribute__((section(".hip_fatbin"))) char bundles[] = {{{",".join(map(str, bundles))}}};'
    result = hiperr("doctor", f"--soft-gpu={card}", compile_c(tmp_path / "program", source + EMPTY))
    assert f"but only for {named}" in result.stdout if named else "no kernels" not in result.stdout


def test_a_wrong_setting_of_the_software_gpu():
    wrong = {"SOFTHSA_MEM_MB": "plenty"}
    assert "problem: SOFTHSA_MEM_MB" in hiperr("doctor", "--soft-gpu", env=wrong).stdout
    result = hiperr("run", "--soft-gpu", "echo", "ran", env=wrong)
    assert (result.returncode, result.stdout) == (125, "")


def test_a_runtime_that_lacks_a_symbol(tmp_path):
    source = "void hsa_future(void); void __hipRegisterFatBinary(void) { hsa_future(); }"
    runtime = compile_c(tmp_path / "libamdhip64.so.7", source, "-shared", "-Wl,-z,now")
    assert_problem(runtime, "undefined symbol: hsa_future")


def test_a_runtime_without_its_comgr(tmp_path):
    source = 'const char *comgr = "libamd_comgr.so.9"; void __hipRegisterFatBinary(void) {}'
    runtime = compile_c(tmp_path / "libamdhip64.so.7", source, "-shared")
    assert "it needs libamd_comgr.so.9" in hiperr("doctor", runtime).stdout
    (tmp_path / "libamd_comgr.so.9").touch()
    assert "comgr" not in hiperr("doctor", runtime).stdout.replace(str(tmp_path), "")


def test_function_that_the_table_lacks(tmp_path):
    names = ["hipFromTheFuture", "hipMalloc", "hipGetErrorName", "__hipRegisterFatBinary"]
    runtime = "".join(f"void {name}(void) {{}}" for name in names)
    source = "".join(f"void {name}(void);" for name in names) + f"int main(void) {{ {'();'.join(names)}(); }}"
    result = hiperr("doctor", linked_with(tmp_path, "libamdhip64.so.8", runtime, source))
    assert result.stdout.count("does not know") == 1
    assert "calls hipFromTheFuture" in result.stdout


@pytest.mark.parametrize(("release", "advice"), [(4, "--runtime /"), (8, "--runtime PATH")])
def test_missing_library(release, advice, tmp_path):
    """The installed release can stand in only for an older one."""
    name = f"libamdhip64.so.{release}"
    program = linked_with(tmp_path, name, "", EMPTY)
    (tmp_path / name).unlink()
    assert_problem(program, f"does not find {name}: the program was linked with HIP {release}")
    assert f"hiperr run {advice}" in hiperr("doctor", program).stdout
    assert hiperr("doctor", "--runtime", runtime_folder("5") / "libamdhip64.so", program).returncode == 0
    newest = hiperr("doctor", "--runtime", runtime_folder("7") / "libamdhip64.so", program)
    assert "rule:    sticky" in newest.stdout


@pytest.mark.parametrize(
    ("is_there", "words"), [(False, "does not find libneeded.so"), (True, "version `NEW' not found")]
)
def test_a_chosen_runtime_that_cannot_be_loaded(is_there, words, tmp_path):
    def needed(version):
        (tmp_path / "versions").write_text(version + " { *; };")
        flags = ["-shared", f"-Wl,-soname,libneeded.so,--version-script,{tmp_path}/versions"]
        return compile_c(tmp_path / "libneeded.so", "void needed(void) {}", *flags)

    source = "void needed(void); void __hipRegisterFatBinary(void) {} void hipApiName(void) { needed(); }"
    runtime = compile_c(tmp_path / "libamdhip64.so.7", source, "-shared", "-Wl,-rpath,$ORIGIN", needed("NEW"))
    needed("OLD")
    if not is_there:
        (tmp_path / "libneeded.so").unlink()
    result = hiperr("doctor", "--runtime", runtime, PROGRAM)
    assert result.returncode == 1
    assert words in result.stdout


def test_wrong_setting():
    assert_problem(PROGRAM, "HIPERR_ variable", env={"HIPERR_MODE": "stiky"})


def test_files_that_are_no_programs(tmp_path):
    assert "is a script" in hiperr("doctor", runtime_folder("7") / "run").stdout
    assert_problem(SOURCE / "LICENSE", "neither an ELF file nor a script")
    assert_problem(tmp_path, "neither an ELF file nor a script")
    (tmp_path / "cut").write_bytes(PROGRAM.read_bytes()[:2000])
    assert_problem(tmp_path / "cut", "the loader refuses")
    assert hiperr("doctor", tmp_path / "absent").returncode == 127
