"""Generated programs get the verdict that running them shows to be right, however they are built.

ORACLE_SEED gives other programs, and `pytest -s` prints the counts.
"""

from random import Random

import pytest
from support import harness, oracle
from support.programs import build
from verdicts.generator import generate

LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"]
ADDITIONS = ["-flto", "--coverage", "-fsanitize=address", "-fsanitize=undefined", "-fsanitize=thread", "-pg"]
HIPCC = "hipcc --offload-arch=gfx90a -x hip"
BUILDS = [
    *(f"{compiler} -g {level}" for compiler in ("g++", "clang++", HIPCC) for level in LEVELS),
    *(
        f"{cxx} -g {level} {more}"
        for cxx in ("g++", "clang++")
        for level in ("-O0", "-O2")
        for more in ADDITIONS
    ),
    "g++ -O2 -s -no-pie -fno-pie",
    "g++ -O2 -g -fstack-protector-all -fno-omit-frame-pointer -fno-plt -mavx2",
    "clang++ -O2 -s",
    "clang++ -O2 -g -fprofile-instr-generate",
]


def score(command, count, folder):
    compiler, *flags = command.split()
    text, sources = generate(Random(f"{oracle.SEED} {command}"), count, launches=compiler == "hipcc")
    folder.mkdir()
    (folder / "programs.cpp").write_text(text)
    flags += ["-std=c++17", "-w", "-pthread", f"-I{harness.SOURCE}/tests/verdicts"]
    if compiler == "hipcc":
        harness.checked([compiler, *flags, "programs.cpp", "-o", "programs"], cwd=folder)
    else:
        build("programs", "programs.cpp", *flags, compiler=compiler, cwd=folder, timeout=900)
    env = {"ASAN_OPTIONS": "detect_leaks=0:use_sigaltstack=0", "TSAN_OPTIONS": "report_bugs=0"}
    counts, descriptions = oracle.score([folder / "programs"], sources, "5", env, cwd=folder)
    return counts, [f"{command}: {description}" for description in descriptions]


@pytest.mark.parametrize(
    ("builds", "count"),
    [
        pytest.param(["g++ -g -O0 --coverage", "clang++ -g -O2"], 60, id="quick"),
        pytest.param(BUILDS, 110, id="long", marks=harness.slow),
    ],
)
def test_generated_programs(builds, count, tmp_path):
    oracle.assert_right([score(command, count, tmp_path / str(i)) for i, command in enumerate(builds)])
