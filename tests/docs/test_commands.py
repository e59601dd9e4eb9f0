"""The commands that the README and the user pages show, typed as they stand, in an example project.

The commands of one block run in order, in a fresh project, and each must end with 0. In a console block, a
command must print the lines below it instead, where `...` stands for any number of lines.
"""

import os
import re
import shutil
from dataclasses import dataclass

import pytest
from support.harness import BUILD, HIPERR, SOFT_GPU, SOURCE, release_of, require, run, runtime_folder, slow
from support.programs import LOCAL_MPI, compile_c, ctest_project

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]

# A block that starts with one of these programs cannot run here.
NOT_RUN = {
    "scripts/demo": "it installs packages, and scripts/test runs this test",
    "pip": "it needs the wheel and the archive, which tests/package installs",
    "cmake": "it builds hiperr anew, as tests/package does",
    "srun": "it needs a cluster, on which tests/cli/test_slurm.py runs this very example",
}

CORRECT_PROGRAM = """
#include <hip/hip_runtime_api.h>

int main(void) {
  void *memory;
  if (hipMalloc(&memory, 1024) != hipSuccess) {
    (void)hipGetLastError();
    return 0;
  }
  return hipFree(memory) != hipSuccess;
}
"""


@dataclass
class Command:
    line: str
    output: str | None = None

    @property
    def program(self):
        return next(word for word in self.line.split() if "=" not in word)


def commands(language, text):
    if language == "console":
        return [Command(*step.split("\n", 1)) for step in re.split(r"^\$ ", text, flags=re.M)[1:]]
    if language == "yaml":
        return [Command(line) for line in re.findall(r"(?:run|script): (hiperr .*)", text)]
    return [Command(line) for line in text.splitlines() if line]


def blocks():
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(r"^```(sh|console|yaml)\n(.*?)^```", text, re.S | re.M):
            line = text.count("\n", 0, block.start()) + 1
            marks = [] if block[1] == "console" or page.name == "README.md" else [slow]
            yield pytest.param(commands(*block.groups()), id=f"{page.name}:{line}", marks=marks)


def pattern(output):
    """Matches the lines of a console block, from the start of the real output."""
    lines = output.splitlines()
    if release_of("5") != "5.2":
        # The pages show HIP 5.2. Another release's headers have other frames and make other calls.
        headlines = (re.sub(r"\d+", r"\\d+", re.escape(line)) for line in lines if line.startswith("hiperr:"))
        return "".join(rf"(.*\n)*?{headline}\n" for headline in headlines)
    return "".join(r"(.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in lines)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    library = runtime_folder("5") / "libamdhip64.so"
    path = tmp_path_factory.mktemp("example") / "tests"
    return compile_c(path, CORRECT_PROGRAM, "-g", "-D__HIP_PLATFORM_AMD__", library)


@pytest.fixture
def type_in_project(program, tmp_path):
    """Runs a line in a project that has the files which the pages name, as on a machine with a GPU."""
    for folder in "build", "bin", "shared":
        (tmp_path / folder).mkdir()
    for copy in "build/tests", "solver":
        shutil.copy(program, tmp_path / copy)
    ctest_project(tmp_path / "build", example=[tmp_path / "build/tests"])
    (tmp_path / "build/kernels").symlink_to(BUILD / "kernels")
    (tmp_path / "bin/mpirun").write_text(f'#!/bin/sh\nexec {shutil.which("mpirun")} {LOCAL_MPI} "$@"\n')
    (tmp_path / "bin/mpirun").chmod(0o755)

    # HIP 7 needs a newer C library than Debian 12 has, so the installed release stands in for it.
    places = {"~/.local": BUILD, "/opt/rocm-7.2.0": runtime_folder("5"), "/shared": tmp_path / "shared"}
    env = {
        "PATH": f"{tmp_path}/bin:{HIPERR.parent}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": SOFT_GPU.parent,
        "SOFTHSA_THREADS": 1,  # so that the same block faults first in each run
        "CI_NODE_INDEX": 1,
        "CI_NODE_TOTAL": 1,
    }

    def type_line(line):
        line = re.sub("|".join(map(re.escape, places)), lambda place: str(places[place[0]]), line)
        return run(["sh", "-c", f"exec 2>&1; {line}"], env, cwd=tmp_path)

    return type_line


@pytest.mark.parametrize("block", blocks())
def test_a_block_runs_as_its_page_says(block, type_in_project):
    assert block
    programs = [command.program for command in block]
    if programs[0] in NOT_RUN:
        pytest.skip(f"{programs[0]}: {NOT_RUN[programs[0]]}")
    if "mpirun" in programs:
        require(shutil.which("mpirun"), "Open MPI")

    for command in block:
        result = type_in_project(command.line)
        if command.output is None:
            assert result.returncode == 0, f"{command.line}\n{result.stdout}"
        else:
            assert re.match(pattern(command.output), result.stdout), f"{command.line}\n{result.stdout}"
