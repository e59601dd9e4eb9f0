"""Which history gives which finding."""

import re

import pytest
from support.records import (
    CHEVRON,
    CLEARED,
    KEPT_LEGACY,
    LEGACY_READ,
    NOT_READY,
    PERMANENT,
    REPLACED,
    STICKY_READ,
    UNSEEN,
    UNSTORED,
    Records,
)
from support.reports import report

RELEASE_CUDA = 1
BOTH = LEGACY_READ | STICKY_READ

# The failure's flags, the flags of each step after it, and the kinds.
HISTORIES = {
    "never cleared": (0, [], ["leak"]),
    "cleared at once": (0, [BOTH | CLEARED], []),
    "only peeked at": (0, [BOTH], ["leak"]),
    "read later": (0, [STICKY_READ | CLEARED], ["stale"]),
    "peeked at twice later": (0, [STICKY_READ, STICKY_READ], ["stale", "stale"]),
    "read later by a module kept legacy": (0, [STICKY_READ | KEPT_LEGACY], ["leak"]),
    "replaced": (0, [REPLACED], ["leak"]),
    "stale, then replaced": (0, [STICKY_READ, REPLACED], ["stale"]),
    "launch never checked": (CHEVRON, [], ["lost"]),
    "launch checked": (CHEVRON, [BOTH | CLEARED], []),
    "launch checked too late": (CHEVRON, [STICKY_READ | CLEARED], ["lost"]),
    "launch checked by Ext only": (CHEVRON, [BOTH], ["leak"]),
    "launch peeked at, then read later": (CHEVRON, [BOTH, STICKY_READ | CLEARED], ["stale"]),
    "not ready, read by the legacy rule": (NOT_READY, [LEGACY_READ | CLEARED], ["not-ready"]),
    "not ready, read by both": (NOT_READY, [BOTH], []),
    "not stored": (UNSTORED, [], []),
    "not stored, and not seen": (UNSTORED | CHEVRON, [], ["lost"]),
    "permanent": (PERMANENT | CHEVRON, [STICKY_READ], []),
}


@pytest.mark.parametrize(("flags", "steps", "expected"), HISTORIES.values(), ids=HISTORIES)
def test_history(flags, steps, expected, tmp_path):
    records = Records()
    node = records.failure(records.site("hipMalloc", 0x10), flags)
    for offset, step in enumerate(steps, 2):
        node = records.step(node, records.site("hipGetLastError", 16 * offset), step)
    assert report(records.save(tmp_path))[1].counts == [(kind, 1) for kind in expected]


def test_each_path_of_a_tree_is_counted_apart(tmp_path):
    records = Records()
    failure = records.failure(records.site("hipMalloc", 0x10, 0x100), count=100, untracked=7)
    records.step(failure, records.site("hipGetLastError", 0x20), BOTH | CLEARED, count=50)
    records.step(failure, records.site("hipPeekAtLastError", 0x30), STICKY_READ, count=10, repeats=5)
    records.step(failure, records.site("hipMalloc", 0x10, 0x200), REPLACED, count=20)
    records.step(failure, records.site("hipMalloc", 0x40), REPLACED, count=4)
    assert report(records.save(tmp_path))[1].counts == [("stale", 15), ("leak", 4 + 9)]


def test_the_reader_of_a_lost_failure_is_the_first_that_the_sticky_rule_gives_it_to(tmp_path):
    records = Records()
    failure = records.failure(records.site("hipLaunchKernel", 0x10), CHEVRON)
    peek = records.step(failure, records.site("hipPeekAtLastError", 0x20), STICKY_READ)
    records.step(peek, records.site("hipGetLastError", 0x30), STICKY_READ | CLEARED)
    [finding] = report(records.save(tmp_path))[1]["findings"]
    assert (finding["kind"], finding["reader"]["call"]) == ("lost", "hipPeekAtLastError")


def test_what_a_child_inherits_is_no_event(tmp_path):
    records = Records()
    site = records.site("hipMalloc", 0x10)
    records.step(records.failure(site, count=0), site, STICKY_READ, count=0)
    records.allocation(site, 2, 1, count=0)
    assert report(records.save(tmp_path))[1].counts == []


def test_a_cuda_program_hears_of_cuda_alone(tmp_path):
    records = Records(runtime="libcudart.so.12", release=RELEASE_CUDA)
    reader = records.site("cudaGetLastError", 0x100)
    for offset, (flags, step) in enumerate(
        [(0, STICKY_READ), (CHEVRON, STICKY_READ), (NOT_READY, LEGACY_READ), (0, 0)], 1
    ):
        failure = records.failure(records.site("cudaMalloc", 16 * offset), flags, "cudaErrorMemoryAllocation")
        records.step(failure, reader, step)
    process, document = report(records.save(tmp_path))
    assert document.kinds == ["stale", "lost", "not-ready", "leak"]
    assert document["findings"][0]["message"].endswith("gets cudaErrorMemoryAllocation from an earlier call")
    assert document["findings"][0]["fix"].startswith("call (void)cudaGetLastError()")
    assert not re.search(r"HIP|7\.0|hip[A-Z]", process.stderr)
    assert "that used CUDA" in process.stderr


@pytest.mark.parametrize(
    ("reading_test", "flags", "expected"),
    [
        ("b", BOTH | CLEARED, ["cross-test"]),
        ("b", BOTH, ["cross-test"]),
        ("b", STICKY_READ | CLEARED, ["stale"]),
        ("a", BOTH | CLEARED, []),
        ("", BOTH | CLEARED, []),
    ],
)
def test_a_read_in_another_test(reading_test, flags, expected, tmp_path):
    records = Records()
    failure = records.failure(records.site("hipMalloc", 0x10, test="a"))
    records.step(failure, records.site("hipGetLastError", 0x20, test=reading_test), flags)
    assert report(records.save(tmp_path))[1].counts == [(kind, 1) for kind in expected]


def test_a_failure_from_an_unseen_call_lies_between_the_two_that_were_seen(tmp_path):
    records = Records()
    before, after = records.site("hipSetDevice", 0x10), records.site("hipFree", 0x20)
    failure = records.failure(after, UNSEEN, related=before)
    records.step(failure, records.site("hipGetLastError", 0x30), STICKY_READ | CLEARED)
    process, document = report(records.save(tmp_path))
    [finding] = document["findings"]
    assert (finding["kind"], finding["unseen"]) == ("stale", True)
    assert (finding["previous"]["call"], finding["origin"]["call"]) == ("hipSetDevice", "hipFree")
    assert finding["fix"].endswith("between libapp.so+0x10 and libapp.so+0x20")
    assert re.search(
        r"left by an unseen call after hipSetDevice +libapp.so\+0x10\n  and before hipFree", process.stderr
    )


@pytest.mark.parametrize(("fail_on", "status"), [("error", 0), ("warning", 9)])
def test_a_warning_fails_a_gate_only_on_request(fail_on, status, tmp_path):
    records = Records()
    records.failure(records.site("hipMalloc", 0x10))
    process, _ = report(records.save(tmp_path), "--error-exitcode", "9", "--fail-on", fail_on)
    assert process.returncode == status
