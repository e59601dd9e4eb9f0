"""A gate around shell scripts, in a folder that holds a correct program and two broken ones."""

import shutil

from support.harness import BUILD, hiperr
from support.reports import read_report

PROGRAM = BUILD / "tests/cli/allocations"
GATE = ["--soft-gpu", "--error-exitcode", 9]


class Gate:
    """`./program` is correct, and `./program stale` and `./program lose` are not."""

    def __init__(self, folder):
        self.folder, self.report = folder, folder / "report.json"
        shutil.copy(PROGRAM, folder / "program")

    def hiperr(self, *args, **options):
        result = hiperr(args[0], "--json", self.report, *args[1:], cwd=self.folder, **options)
        self.stderr = result.stderr
        return result.returncode

    def shell(self, script, *flags, command="run", **options):
        return self.hiperr(command, *GATE, *flags, "--", "sh", "-c", script, **options)

    def assert_gap(self, status, cause, *words):
        report = read_report(self.report)
        assert (status, report.causes) == (125, [cause]), self.stderr
        assert not report["complete"]
        for word in words:
            assert any(word in gap["message"] for gap in report["gaps"])
            assert word in self.stderr

    def assert_green(self, status, processes):
        report = read_report(self.report)
        assert (status, report.causes, report.kinds) == (0, [], []), self.stderr
        assert (report["complete"], report["processes"]) == (True, processes)
