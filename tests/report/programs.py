"""Compiles host programs in the ways that users do, and records them on real HIP 6.4."""

import harness

HERE = harness.SOURCE / "tests/report"


def build(program, source, *flags, compiler="gcc", **options):
    library = harness.runtime_folder("5") / "libamdhip64.so"
    command = [compiler, "-D__HIP_PLATFORM_AMD__", source, "-o", program, *flags, library]
    process = harness.run(command, **options)
    assert process.returncode == 0, process.stderr
    return program


def record(folder, program, *args, **options):
    folder.mkdir(exist_ok=True)
    process = harness.run(harness.on("6", program, *args), harness.preloaded(record_dir=folder), **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return folder


def line_of(source, text):
    [number] = [number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return number
