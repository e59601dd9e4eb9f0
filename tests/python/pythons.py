"""The Pythons under test, and what hiperr finds in a script. PYTHONS=all takes every supported one."""

import functools
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import harness
from support.reports import watch

HERE = harness.SOURCE / "tests/python"
WANTS_ALL = harness.ALL_TESTS or os.environ.get("PYTHONS") == "all"


@functools.cache
def fetched(*options):
    if not (shutil.which("micromamba") or os.environ.get("CI")):
        return [pytest.param(None, marks=harness.needs_micromamba, id="conda-forge")]
    paths = harness.run([harness.SOURCE / "scripts/fetch-pythons", *options], timeout=1800, check=True).stdout
    return [
        pytest.param(Path(path), id=re.findall("/python-([^/]+)", path)[-1]) for path in paths.splitlines()
    ]


def each_python(test):
    installed = pytest.param(Path(sys.executable).resolve(), id="installed")
    return pytest.mark.parametrize("python", [installed, *fetched(*["--all"] * WANTS_ALL)])(test)


def findings(*command, **settings):
    process, document = watch("run", command, **settings)
    assert process.returncode == 0, process.stderr
    return document["findings"]


def place(frame):
    return Path(frame["file"]).name, frame["line"], frame["function"].rpartition(".")[2]
