"""Compiles programs in the ways that users do, records them on real HIP 6.4, and finds their lines."""

import shutil
from pathlib import Path

from support.harness import BUILD, checked, on, preloaded, run, runtime_folder

# Options for Open MPI 4 and 5 on this machine alone, whatever its number of processors, and with no ssh.
LOCAL_MPI = (
    "--allow-run-as-root --oversubscribe --bind-to none --mca plm_rsh_agent false "
    "--mca pml ob1 --mca btl self,vader"
)
if not shutil.which("prte_info"):  # Open MPI 5 refuses to listen on loopback alone
    LOCAL_MPI += " --mca oob_tcp_if_include lo"


def build(program, source, *flags, compiler="gcc", **options):
    library = runtime_folder("5") / "libamdhip64.so"
    command = [compiler, "-D__HIP_PLATFORM_AMD__", source, "-o", program, *flags, library]
    process = run(command, **options)
    assert process.returncode == 0, process.stderr
    return program


def record(folder, program, *args, **options):
    folder.mkdir(exist_ok=True)
    process = run(on("6", program, *args), preloaded(record_dir=folder), **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return folder


def line_of(source, text):
    [number] = [number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return number


def marked_line(source, mark):
    """Where the line that ends with the comment `// mark` or `# mark` is, as a report shows it."""
    lines = source.read_text().splitlines()
    comments = (f"// {mark}", f"# {mark}")
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(comments))
    return f"{source.name}:{number}"


def compile_c(output, source, *flags):
    checked(["gcc", "-x", "c", "-", "-x", "none", "-o", output, *flags], input=source)
    return output


def allocations(*ways, runtime="7"):
    return on(runtime, "tests/cli/allocations", *ways)


def ctest_project(folder, **tests):
    """A build folder as CTest needs it, with a test for each keyword."""
    lines = (
        f"add_test({name} {' '.join(f'[=[{word}]=]' for word in command)})\n"
        for name, command in tests.items()
    )
    (folder / "CTestTestfile.cmake").write_text("".join(lines))
    return ["ctest", "--test-dir", folder]


def copy_plugins(folder, count):
    for number in range(count):
        shutil.copy(BUILD / "tests/loader/libplugin.so", Path(folder, f"{number}.so"))
