"""The releases between 5.2 and 6.4, of which each has other kernels for copies and fills."""

from pathlib import Path

import pytest
from support.harness import BUILD, SOFT_GPU, SOURCE, checked, needs_micromamba, runtime_folder, slow

EXERCISES = {
    "exercise": ["copies", "fills", "rectangles", "values", "pitched", "kernel", "quota"],
    "execution": ["kinds-of-memory", "graph", "print", "heap", "cooperative"],
}


@slow
@needs_micromamba
@pytest.mark.parametrize("release", ["5.7", "6.0", "6.1", "6.3"])
def test_exercises_get_their_results(release, tmp_path):
    libraries = Path(checked([SOURCE / "scripts/fetch-runtimes", release], timeout=500).stdout.strip())
    # Our programs ask for the installed release by name. Through a link, HIP does not find its own HSA.
    for name in runtime_folder("6").glob("*.so*"):
        (tmp_path / name.name).symlink_to(libraries / f"libamdhip64.so.{release[0]}")
    loader = next(libraries.glob("ld-linux*"), "/lib64/ld-linux-x86-64.so.2")
    start = [loader, "--library-path", f"{tmp_path}:{SOFT_GPU.parent}:{libraries}"]
    for program, names in EXERCISES.items():
        for name in names:
            result = checked(
                [*start, BUILD / f"tests/softgpu/softgpu-{program}", name], env={"SOFTHSA_LOG": 1}
            )
            assert "unknown arguments" not in result.stderr
