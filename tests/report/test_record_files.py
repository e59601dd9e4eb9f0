"""Merging record files, and what is said of those that are not whole."""

import errno
import os
import shutil
import struct

import pytest
from support import harness
from support.records import VERSION, Records
from support.reports import report

GATE = ("--error-exitcode", "9")


def test_ranks_of_equal_pid_merge_into_one_finding(tmp_path):
    for rank in (3, 0, 2, 1, 8):
        Records(f"node{rank % 2}", 7, rank, f"/bin/app{rank // 8}").stale().save(tmp_path / f"shard/{rank}")
    process, document = report(tmp_path)
    [finding] = document["findings"]
    assert (document["processes"], finding["processes"], finding["count"]) == (5, 5, 5)
    assert finding["ranks"] == [0, 1, 2, 3, 8]
    assert (finding["hosts"], finding["programs"]) == (["node0", "node1"], ["/bin/app0", "/bin/app1"])
    assert "5 times in 5 processes; programs app0, app1; ranks 0-3, 8; hosts node0, node1\n" in process.stderr


def test_a_file_counts_once_by_whatever_name_it_is_reached(tmp_path):
    inner = Records().stale().save(tmp_path / "inner")
    (inner / "loop").symlink_to(tmp_path)
    (inner / "notes.txt").write_text("no record")
    os.mkfifo(inner / "pipe.hiperr")
    _, document = report(tmp_path, inner, f"{inner}/", inner / "loop")
    assert (document["processes"], document.causes, document.counts) == (1, [], [("stale", 1)])


def test_every_cut_keeps_the_findings_before_it(tmp_path):
    records = Records().stale()
    whole = len(records.content())
    records.note("the last entry", "setting")
    for size in range(whole + 1, len(records.content()) - 8):
        (tmp_path / f"{size}.hiperr").write_bytes(records.content()[:size])
    _, document = report(tmp_path)
    files = len(list(tmp_path.iterdir()))
    assert document.counts == [("stale", files)]
    assert sum("is truncated; its 8 readable entries" in gap["message"] for gap in document["gaps"]) == files


@pytest.mark.parametrize("fill", [b"", b"\0"], ids=["cut", "zeroed"])
def test_loss_of_whole_entries_at_the_end_shows(fill, tmp_path):
    records = Records().stale()
    lost = len(records.entries[-1])
    (tmp_path / "app.hiperr").write_bytes(records.content()[:-lost] + fill * lost)
    assert "damaged-records" in report(tmp_path)[1].causes


@pytest.mark.parametrize("position", [0, 4, 32, 36, 48], ids=["magic", "checksum", "size", "id", "body"])
def test_entries_after_a_damaged_one_are_read(position, tmp_path):
    records = Records()
    records.note("to be damaged", "setting")
    entry = bytearray(records.entries[-1])
    entry[position + 1] ^= 0x10
    records.entries[-1] = bytes(entry)
    process, document = report(records.stale().save(tmp_path), *GATE)
    assert (process.returncode, document.counts) == (9, [("stale", 1)])
    assert "app.hiperr is damaged" in process.stderr


def test_a_finding_outlives_the_loss_of_its_stack(tmp_path):
    records = Records().stale()
    del records.entries[2]
    [finding] = report(records.save(tmp_path))[1]["findings"]
    assert (finding["kind"], finding["origin"]["frames"][0]["module"]) == ("stale", None)


def test_unknown_entry_types_are_no_damage(tmp_path):
    records = Records()
    records.add(99, struct.pack("<Q", 1))
    (tmp_path / "app.hiperr").write_bytes(records.stale().content())
    _, document = report(tmp_path)
    assert (document.causes, document.counts) == ([], [("stale", 1)])


GAPS = {
    "empty": (b"", "is truncated"),
    "header only": (Records().content()[:40], "is truncated"),
    "foreign": (b"some other file, of more than a header's size", "is not a hiperr record file"),
    "future": (
        Records().stale().content(version=VERSION + 1),
        f"has record version {VERSION + 1}, but this hiperr reads up to version {VERSION}",
    ),
    "capped": (Records().content(dropped=5), "reached the cap of its size"),
    "full disk": (Records().content(write_errno=errno.ENOSPC, dropped=5), "No space left on device"),
}


@pytest.mark.parametrize(("content", "message"), GAPS.values(), ids=GAPS)
def test_a_gap_is_named_and_passes_no_gate(content, message, tmp_path):
    (tmp_path / "gap.hiperr").write_bytes(content)
    process, document = report(Records().save(tmp_path), *GATE)
    assert (process.returncode, document["complete"], document["findings"]) == (125, False, [])
    assert message in process.stderr

    process, document = report(Records().stale().save(tmp_path))
    assert (process.returncode, document.counts) == (0, [("stale", 1)])


def test_an_oversized_file_is_skipped(tmp_path):
    (tmp_path / "big.hiperr").touch()
    os.truncate(tmp_path / "big.hiperr", 1 << 40)
    assert "is larger than the limit of 2 GiB" in report(tmp_path)[0].stderr


def test_no_records_pass_no_gate(tmp_path):
    for options, status in [((), 0), (GATE, 125)]:
        process, document = report(tmp_path, *options)
        assert (process.returncode, document["processes"]) == (status, 0)
        assert "no HIP call was seen" in process.stderr


def test_a_missing_folder_is_an_error(tmp_path):
    process = harness.hiperr("report", tmp_path / "typo")
    assert process.returncode == 125
    assert "typo: No such file or directory" in process.stderr


def test_a_file_in_place_of_the_folder_is_called_that(tmp_path):
    (tmp_path / "app.c").touch()
    process = harness.hiperr("report", tmp_path / "app.c")
    assert (process.returncode, "Not a directory" in process.stderr) == (125, True)


STORED = harness.SOURCE / "tests/report/stored"


@pytest.mark.parametrize("name", ["version1.hiperr", "version2.records"])
@pytest.mark.parametrize("harm", ["truncated", "damaged"])
def test_harm_to_a_file_of_an_old_version_shows(name, harm, tmp_path):
    content = bytearray((STORED / name).read_bytes())
    if harm == "truncated":
        del content[-8:]
    else:
        content[-9] ^= 1
    (tmp_path / "old.hiperr").write_bytes(content)
    process, document = report(tmp_path)
    assert f"old.hiperr is {harm}" in process.stderr
    assert document["findings"]


def test_the_stored_file_of_version_3_opens_whole(tmp_path):
    """It holds the types and fields that are new in that version. Never regenerate it."""
    shutil.copy(harness.SOURCE / "tests/preload/stored/version3.records", tmp_path / "app.hiperr")
    process, document = report(tmp_path)
    assert document.causes == ["missing-binary"]
    assert sorted(document.counts) == [("fault", 1), ("lost", 1), ("out-of-bounds", 7), ("race", 3)]
    assert document["running_calls"] == ["hipStreamSynchronize"]
    assert [document["coverage"][name] for name in ("calls", "failures", "reads")] == [43, 3, 2]
    assert "suspect: scatter" in process.stderr and "suspect: fill" not in process.stderr
