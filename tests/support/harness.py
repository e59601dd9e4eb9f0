"""Starts the built programs on the real HIP runtimes, with or without hiperr."""

import atexit
import json
import os
import shlex
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", SOURCE / "build")).resolve()
LIBRARY = BUILD / "lib/libhiperr.so"
SOFT_GPU = BUILD / "lib/hiperr/softgpu/libhsa-runtime64.so.1"
HIPERR = BUILD / "bin" / os.environ.get("COMMAND_UNDER_TEST", "hiperr")

# Releases on the software GPU. "6-preview" is 6.4 made sticky by DEBUG_HIP_7_PREVIEW.
RUNTIMES = ["5", "6", "7"]
REFERENCES = ["6", "7"]
OWN_RULE = {"5": "legacy", "6": "legacy", "6-preview": "sticky", "7": "sticky"}

ALL_TESTS = os.environ.get("HIPERR_ALL_TESTS") == "ON"
slow = pytest.mark.skipif(not ALL_TESTS, reason="it is slow, and runs with scripts/test --all")
# For costly tests of what hardly depends on the release.
SAMPLED_REFERENCES = REFERENCES if ALL_TESTS else ["7"]

# In CI such a test runs regardless, and fails.
needs_micromamba = pytest.mark.skipif(
    not (shutil.which("micromamba") or os.environ.get("CI")),
    reason="micromamba is not installed, and this test takes programs from conda-forge",
)


def runtime_folder(runtime):
    folder = BUILD / "runtimes" / runtime.removesuffix("-preview")
    require(folder.exists(), f"HIP {runtime}")
    return folder


def release_of(runtime):
    """HIP 5 is the system's own: 5.2 on Debian 12, and 5.7 on Debian 13."""
    if runtime != "5":
        return runtime
    return (runtime_folder("5") / "libamdhip64.so").resolve().name.split(".so.")[1][:3]


def on(runtime, program, *args):
    """The command that starts a program, absolute or relative to the build tree, on a release."""
    preview = ["env", "DEBUG_HIP_7_PREVIEW=1"] if runtime.endswith("-preview") else []
    return [*preview, runtime_folder(runtime) / "run", BUILD / program, *args]


def run(command, env=None, timeout=120, **options):
    """Runs a command, unaffected by the caller's own settings, and captures its output."""
    ours = ("HIPERR_", "SOFTHSA_", "PYTEST_CURRENT_TEST", "DEBUG_HIP_7_PREVIEW")
    clean = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return subprocess.run(
        [str(word) for word in command],
        env=clean | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        text=True,
        errors="surrogateescape",
        timeout=timeout,
        **options,
    )


def preloaded(**settings):
    """The environment that loads the library: preloaded(mode="sticky") sets HIPERR_MODE."""
    return {"LD_PRELOAD": LIBRARY} | {f"HIPERR_{name.upper()}": value for name, value in settings.items()}


def script(runtime, code, env=None, **options):
    """Runs Python code, which starts with all of hip_script.py, on a release."""
    paths = {"PYTHONPATH": SOURCE / "tests", "BUILD_DIR": BUILD}
    code = "from support.hip_script import *\n" + textwrap.dedent(code)
    return run(on(runtime, sys.executable, "-c", code), paths | (env or {}), **options)


def answers(result):
    """All that a script which ended well has passed to answer()."""
    assert result.returncode == 0, result.stderr
    return [value for line in result.stdout.splitlines() for value in json.loads(line)]


def variant(name, file="lib/libhiperr.so"):
    """A file of the main build, or of one of the further builds of tests/variants."""
    return BUILD / file if name == "main" else BUILD / "tests/variants" / name / file


each_build_type = pytest.mark.parametrize(
    "build", ["main", *(pytest.param(name, marks=slow) for name in ("debug", "release"))]
)


def hiperr(*args, **options):
    return run([HIPERR, *args], **options)


def checked(command, **options):
    result = run(command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def shell_words(command):
    return shlex.join(str(word) for word in command)


def start(*args, **options):
    """Starts hiperr in a process group of its own, with its stdout as a pipe."""
    command = [str(word) for word in (HIPERR, *args)]
    launcher = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True, **options)
    atexit.register(launcher.kill)
    return launcher


def wait_until_gone(pid):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return
        except (FileNotFoundError, ProcessLookupError):
            return
        time.sleep(0.02)
    pytest.fail(f"process {pid} still runs")


def require(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this needs {what}; scripts/test sets it up")
