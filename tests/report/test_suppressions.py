"""Suppression files."""

import shutil
from pathlib import Path

import pytest
from support import harness
from support.programs import build, line_of, record
from support.records import CHEVRON, Records
from support.reports import STAND_IN, WITH_STAND_IN, generated_for, report

HERE = Path(__file__).parent
SOURCE = HERE / "two_sites.c"


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two_sites")
    return record(folder / "records", build(folder / "app", SOURCE, "-g"))


def suppress(records, content, tmp_path, *options):
    (tmp_path / "a.supp").write_bytes(content.encode())
    return report(records, "--suppressions", tmp_path / "a.supp", "--error-exitcode", "9", *options)


@pytest.mark.parametrize(
    ("content", "left"),
    [
        ("stale:rob", 0),
        ("stale:^probe$", 0),
        ("stale:^rob", 2),
        ("stale:rob$", 2),
        ("stale:check", 0),
        ("stale:tests/*/two_sites.c", 0),
        ("stale:/app$", 0),
        ("stale:hipSetDevice", 0),
        ("stale:*", 0),
        ("leak:*", 2),
        ("stale:PROBE", 2),
        ("stale:handled", 2),
        ("stale:^handled at two_sites.c:", 0),
        (f"stale:^handled at */report/two_sites.c:{line_of(SOURCE, '1001')}$", 1),
        (f"stale:^handled at two_sites.c:{line_of(SOURCE, 'hipGetLastError')}$", 2),
        (f"stale:two_sites.c:{line_of(SOURCE, '1001')}$", 1),
        ("\ufeff# saved on Windows\r\n\r\n  Stale : probe\t# known\r\n", 0),
        ("leak:other\rstale:probe", 0),
        ("", 2),
    ],
)
def test_patterns(records, content, left, tmp_path):
    process, document = suppress(records, content, tmp_path)
    assert (len(document["findings"]), document["suppressed"]) == (left, 2 - left)
    assert process.returncode == (9 if left else 0)


def test_unused_lines_are_listed(records, tmp_path):
    _, document = suppress(records, "stale:probe\r\n\r\nleak:probe\nstale:check\n", tmp_path)
    assert document["notes"] == [f"{tmp_path}/a.supp:3: unused suppression: leak:probe"]


def test_naming_one_caller_leaves_the_others(tmp_path):
    records = Records()
    for caller in (0x100, 0x200):
        records.failure(records.site("hipMalloc", 0x10, caller))
    assert suppress(records.save(tmp_path), "leak:libapp.so+0x100", tmp_path)[1].counts == [("leak", 1)]


def test_generated_lines_suppress_their_findings(records, tmp_path):
    odd = Records(module=shutil.copy(STAND_IN, tmp_path / "lib #1\n\udcff.so")).stale()
    odd.failure(odd.site("hipMalloc", 0x30, test="test_a.py::test_b[ # \x1b]"))
    for folder, count in [(records, 2), (odd.save(tmp_path), 2), (HERE / "stored", 5)]:
        lines = generated_for(folder, *WITH_STAND_IN)
        assert len(lines.splitlines()) == 1 + count
        process, document = suppress(folder, lines, tmp_path, *WITH_STAND_IN)
        assert document["findings"] == []
        assert "unused" not in process.stderr


def test_a_generated_line_leaves_other_findings_that_pass_through_its_line(tmp_path):
    records = Records()
    records.failure(records.site("hipMalloc", 0x10))
    lines = generated_for(records.save(tmp_path))
    records.failure(records.site("hipMalloc", 0x20, 0x10))
    [left] = suppress(records.save(tmp_path), lines, tmp_path)[1]["findings"]
    assert left["origin"]["handler"]["offset"] == 0x20


def test_generated_lines_tell_files_of_one_name_apart(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        program = build(tmp_path / name / "app", shutil.copy(SOURCE, tmp_path / name), "-g")
        record(tmp_path / "records", program, "a")
    _, first, _ = generated_for(tmp_path).splitlines()
    [left] = suppress(tmp_path, first, tmp_path)[1]["findings"]
    assert left["origin"]["handler"]["file"] == str(tmp_path / "b/two_sites.c")


def test_no_line_is_generated_that_would_hide_every_ctypes_call(tmp_path):
    records = Records(module="/opt/lib/libffi.so.8")
    records.failure(records.site("hipLaunchKernel", 0x10), CHEVRON)
    lines = generated_for(records.save(tmp_path))
    assert "# none for the lost finding of hipLaunchKernel" in lines
    assert suppress(tmp_path, lines, tmp_path)[1]["suppressed"] == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# fine\nprobe\n", "a.supp:2: expected kind:pattern"),
        (b"\r\n\r\nthread:probe", 'a.supp:3: unknown kind "thread"; the kinds are '),
        (b"stale:", "a.supp:1: the pattern is empty"),
        (b"stale:^$", "a.supp:1: the pattern is empty"),
        (b"stale:caf\xe9", "a.supp:1: this line is not UTF-8"),
        ("stale:probe".encode("utf-16"), "save the suppressions as UTF-8"),
        (b"#" * (5 << 20), "larger than the limit of 4 MiB"),
    ],
    ids=range(7),
)
def test_a_malformed_file_is_refused_before_the_command_runs(content, message, tmp_path):
    (tmp_path / "a.supp").write_bytes(content)
    process = harness.hiperr("run", "--suppressions", tmp_path / "a.supp", "--", "echo", "ran")
    assert (process.returncode, process.stdout) == (125, "")
    assert message in process.stderr


def test_a_line_hides_only_its_own_kind(tmp_path):
    """Release 0.1 took this failure for lost, as its result is dropped."""
    (tmp_path / "probe.c").write_text(
        """#include <hip/hip_runtime_api.h>
        int main(void) {
          void *memory = 0;
          (void)hipMalloc(&memory, 1ul << 44);
          if (!memory && hipSetDevice(0) == hipSuccess && hipGetLastError() != hipSuccess)
            return 1;
        }"""
    )
    records = record(tmp_path / "records", build(tmp_path / "app", tmp_path / "probe.c", "-g"))
    assert suppress(records, "lost:*\nleak:*", tmp_path)[1].kinds == ["stale"]
    assert suppress(records, "stale:*", tmp_path)[1].kinds == []
