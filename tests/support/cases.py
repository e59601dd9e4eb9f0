"""What each program of kernels/ must do, and the checks that hold on every kind of device."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from support import harness

KERNELS = harness.SOURCE / "kernels"
CHECKED = "kernels execute: results are checked"


@dataclass(frozen=True)
class Case:
    """The broken form of a program. Its lines are marked in its source, or in the files named here."""

    name: str
    kind: str | None = None
    error: str = "hipErrorOutOfMemory"
    call: str = "hipMalloc"
    fails_under: str | None = None
    reader: str | None = None
    origin_file: str | None = None
    reader_file: str | None = None
    reader_marker: str = "reader"
    origin_test: str | None = None
    reader_tests: tuple = (None,)
    count: int = 1

    def __str__(self):
        return self.name


def stale(name, reader="hipGetLastError", **details):
    return Case(name, "stale", fails_under="sticky", reader=reader, **details)


CASES = {
    case.name: case
    for case in [
        stale("out_of_memory", origin_test="Sort.Large", reader_tests=("Scan.Small",)),
        Case("which_error_wins", "leak"),
        Case("check_macros"),
        stale(
            "peek_never_clears",
            error="hipErrorInvalidDevice",
            call="hipSetDevice",
            reader="hipPeekAtLastError",
            origin_test="Device.RejectsUnknownOrdinal",
            reader_tests=("Steps.WideBlocks", "Steps.NarrowBlocks", "Steps.SpareThreads"),
        ),
        stale(
            "multi_device_launch",
            error="hipErrorInvalidDevice",
            call="hipExtLaunchMultiKernelMultiDevice",
            origin_test="MultiDeviceLaunch.RejectsOneDeviceTwice",
            reader_tests=("Launch.Plain",),
        ),
        stale(
            "peer_access",
            error="hipErrorPeerAccessAlreadyEnabled",
            call="hipDeviceEnablePeerAccess",
            origin_file="libraries/transport.hip",
            reader_file="libraries/solver.hip",
        ),
        stale("pointer_probe", error="hipErrorInvalidValue", call="hipPointerGetAttribute"),
        stale("read_before_launch", reader_file="libraries/startup.hip"),
        stale("search_by_failing", error="hipErrorNotFound", call="hipModuleGetFunction", count=100),
        # Which error a refused launch gives differs between releases.
        Case("nobody_reads", "lost", "hipErrorInvalid(Value|Configuration)", "hipLaunchKernel"),
        Case("ignored_result", "lost", "hipErrorInvalidValue", "hipMemset", "sticky", "hipGetLastError"),
        Case("not_ready", "not-ready", "hipErrorNotReady", "hipEventQuery", "legacy", "hipGetLastError"),
        Case("ext_after_launch", "leak"),
        stale("full_memory"),
        # These two have findings only where a request is wrongly granted, or on a smaller card.
        Case("too_large"),
        Case("small_card"),
    ]
}
GRANTED = Case("too_large", "overcommit", error="")
SMALL_CARD = stale("small_card", origin_test="Table.Large", reader_tests=("Steps.Small",))


def marked_lines(file, marker):
    """The (file name, line) of each line of a source that has the comment "// MARKER"."""
    lines = (KERNELS / file).read_text().splitlines()
    return [(Path(file).name, number) for number, line in enumerate(lines, 1) if f" // {marker}" in line]


def own_line(end):
    """The innermost line of a finding's origin or reader that is a case's own, not a header's or a stub's."""
    own = (frame for frame in end["frames"] if (frame["file"] or "").endswith(".hip"))
    return next(((Path(frame["file"]).name, frame["line"]) for frame in own), None)


def launch(folder, command, *options, env=None):
    """Runs a command under the launcher; gives the finished process and its findings."""
    path = folder / "report.json"
    process = harness.hiperr("run", "--json", path, *options, "--", *command, env=env)
    assert path.exists(), process.stderr
    report = json.loads(path.read_text())
    assert report["processes"] == 1, process.stderr
    return process, report["findings"]


def assert_status(case, rule, process):
    assert process.returncode == (1 if case.fails_under == rule else 0), process.stdout + process.stderr


def assert_findings(case, process, findings):
    """The findings are exactly the case's, and both reports name the marked lines."""
    assert [finding["kind"] for finding in findings] == (
        [case.kind] * len(case.reader_tests) if case.kind else []
    ), process.stderr
    if not findings:
        return
    [origin] = marked_lines(case.origin_file or f"{case.name}.hip", "origin")
    for finding in findings:
        assert re.fullmatch(case.error, finding["error"] or "")
        assert finding["severity"] == ("warning" if case.kind in ("leak", "not-ready") else "error")
        assert finding["count"] == case.count
        assert re.fullmatch(case.call, finding["origin"]["call"])
        assert finding["origin"]["test"] == case.origin_test
        assert own_line(finding["origin"]) == origin, process.stderr
    assert "{}:{}".format(*origin) in process.stderr

    readers = [finding["reader"] for finding in findings if finding["reader"]]
    expected = marked_lines(case.reader_file or f"{case.name}.hip", case.reader_marker) if case.reader else []
    assert {(own_line(end), end["test"]) for end in readers} == set(
        zip(expected, case.reader_tests, strict=False)
    ), process.stderr
    assert all(end["call"] == case.reader for end in readers)


def assert_case_on_a_gpu(case, program, mode, own_rule, folder):
    """Both forms of a program behave under a mode as they must, and their kernels' results are right."""
    rule = own_rule if mode == "native" else mode
    fixed, findings = launch(folder, [program, "--fixed"], "--mode", mode)
    assert (fixed.returncode, findings) == (0, []), fixed.stdout + fixed.stderr
    assert CHECKED in fixed.stdout

    broken, findings = launch(folder, [program], "--mode", mode)
    assert_status(case, rule, broken)
    assert_findings(case, broken, findings)
