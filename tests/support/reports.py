"""Asks hiperr for its reports, and reads them."""

import json
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from support.harness import BUILD, hiperr, on

# A binary that uses every result. It stands in for the one that the stored records name.
STAND_IN = BUILD / "tests/report/libapp.so"
WITH_STAND_IN = ["--sysroot", STAND_IN.parent]


class Report(dict):
    """A JSON report."""

    @property
    def kinds(self):
        return [finding["kind"] for finding in self["findings"]]

    @property
    def counts(self):
        return [(finding["kind"], finding["count"]) for finding in self["findings"]]

    @property
    def causes(self):
        return sorted({gap["cause"] for gap in self["gaps"]})


def read_report(path):
    return Report(json.loads(path.read_text()))


def report(folder, *args, **options):
    """Runs `hiperr report` on a folder, and gives the process and its report."""
    process = hiperr("report", "--json", "/dev/stdout", *args, folder, **options)
    assert process.stdout, process.stderr
    return process, Report(json.loads(process.stdout))


def watch(verb, command, *options, runtime="6", **settings):
    """Runs a command on a release under `hiperr VERB`, and gives the process and its report, if any."""
    with tempfile.NamedTemporaryFile() as file:
        process = hiperr(verb, "--json", file.name, *options, "--", *on(runtime, *command), **settings)
        return process, Report(json.loads(Path(file.name).read_text() or "{}"))


def write_all(records, folder, *args):
    process, document = report(records, "--junit", folder / "r.xml", "--sarif", folder / "r.sarif", *args)
    [run] = json.loads((folder / "r.sarif").read_text())["runs"]
    return process.stderr, document, ElementTree.parse(folder / "r.xml").find("testsuite"), run


def generated_for(records, *args):
    text = report(records, "--gen-suppressions", *args)[0].stderr
    return text[text.index("# Suppressions") :].split("\nhiperr:")[0]
