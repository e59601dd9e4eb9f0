"""Starts the built programs on the real HIP runtimes, with or without hiperr."""

import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BUILD_DIR", SOURCE / "build")).resolve()
LIBRARY = BUILD / "lib/libhiperr.so"
HIPERR = BUILD / "bin/hiperr"

# Releases on the software GPU. "6-preview" is 6.4 made sticky by DEBUG_HIP_7_PREVIEW.
RUNTIMES = ["5", "6", "7"]
REFERENCES = ["6", "7"]
OWN_RULE = {"5": "legacy", "6": "legacy", "6-preview": "sticky", "7": "sticky"}


def runtime_folder(runtime):
    folder = BUILD / "runtimes" / runtime.removesuffix("-preview")
    if not folder.exists():
        reason = f"HIP {runtime} is not set up; scripts/test does that on Debian 12"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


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


def hiperr(*args, **options):
    return run([HIPERR, *args], **options)
