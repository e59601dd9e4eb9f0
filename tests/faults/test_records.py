"""Faults, overruns and races in hand-made records, for what a real run cannot be made to give at will."""

import pytest
from support.records import (
    BROKE_CAPTURE,
    INJECTED,
    LAUNCHES_BLOCK,
    LIMITED,
    NULL_POINTER,
    REPEATS_FAULT,
    Records,
)
from support.reports import generated_for, report

BASE = 0x7000_0000


def records_with_event(kind="fault", offset=0x1234, **details):
    records = Records()
    stack = records.stack(records.code_object(), offset)
    records.kernel_event(kind, stack, records.site("hipLaunchKernel", 0x10), **details)
    return records


def only_finding(records, folder):
    process, document = report(records.save(folder))
    [finding] = document["findings"]
    return finding, process.stderr


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (BASE + 4000, "wrote 4 bytes just past the end of an allocation of 4000 bytes"),
        (BASE + 3998, "wrote 4 bytes across the end of an allocation"),
        (BASE + 4001, "wrote 4 bytes, 1 byte past the end of an allocation"),
        (BASE - 8, "wrote 4 bytes, 8 bytes before the start of an allocation"),
        (BASE + 4000 + 2**30, "wrote 4 bytes, 1 GiB past the end of an allocation"),
    ],
)
def test_the_distance_from_the_allocation(address, words, tmp_path):
    records = records_with_event(address_kind="outside", address=address, allocation=(BASE, 4000))
    assert f"the kernel fill {words}" in only_finding(records, tmp_path)[0]["message"]


def test_without_lines_the_instances_of_a_kernel_are_one_finding_with_an_offset(tmp_path):
    for name, kernel, offset in [("a", "_Z4fillIiEvPT_", 0x1234), ("b", "_Z4fillIfEvPT_", 0x2234)]:
        records = records_with_event("out-of-bounds", offset, kernel=kernel, address_kind="lds", count=10**9)
        records.save(tmp_path, name)
    process, document = report(tmp_path)
    assert document.counts == [("out-of-bounds", 2 * 10**9)]
    assert "at offset 0x1234 of its code object" in process.stderr
    assert document["findings"][0]["fix"].endswith("build the kernel with -g")

    (tmp_path / "a.supp").write_text(generated_for(tmp_path))
    assert report(tmp_path, "--suppressions", tmp_path / "a.supp")[1]["findings"] == []


def test_a_kernel_of_an_installed_library_is_placed_at_the_users_own_call(tmp_path):
    records = Records(module="/usr/lib/libsolver.so")
    script = records.python_frame("/home/solve.py", "<module>", 7)
    launch = records.site("hipLaunchKernel", 0x10, python=script)
    records.kernel_event("out-of-bounds", records.stack(records.code_object(), 0x1234), launch)
    fix = only_finding(records, tmp_path)[0]["fix"]
    assert "your call at solve.py:7;" in fix and fix.endswith("the installed library libsolver.so")


def test_a_read_is_a_warning_until_the_same_place_also_writes(tmp_path):
    records_with_event("out-of-bounds", action="read").save(tmp_path, "a")
    assert [finding["severity"] for finding in report(tmp_path)[1]["findings"]] == ["warning"]
    finding, _ = only_finding(records_with_event("out-of-bounds"), tmp_path / "b")
    [merged] = report(tmp_path)[1]["findings"]
    assert (merged["severity"], merged["count"], merged["message"]) == ("error", 2, finding["message"])


def test_an_overrun_that_grows_into_a_fault_is_one_finding(tmp_path):
    records = records_with_event("out-of-bounds")
    records.kernel_event("fault", records.stack(records.code_object(), 0x1234))
    assert only_finding(records, tmp_path)[0]["kind"] == "fault"


def test_a_fingerprint_does_not_depend_on_who_got_the_error(tmp_path):
    awaited = records_with_event(address_kind="unmapped")
    awaited.fault(awaited.site("hipMemcpy", 0x20))
    one, _ = only_finding(awaited, tmp_path / "a")
    other, _ = only_finding(records_with_event(address_kind="outside"), tmp_path / "b")
    assert (one["error"], other["error"]) == ("hipErrorIllegalAddress", None)
    assert one["fingerprint"] == other["fingerprint"]


def test_what_the_software_gpu_lacks_is_a_gap_and_no_fault(tmp_path):
    records = Records()
    records.note("the kernel fill needs image_load, which is not built", "not-built")
    site = records.site("hipMemcpy", 0x20)
    records.fault(site)
    records.failure(site, REPEATS_FAULT)
    process, document = report(records.save(tmp_path), "--error-exitcode", "9")
    assert (process.returncode, document.kinds, document.causes) == (125, [], ["not-built"])


def test_the_suspects_are_the_launches_since_the_last_wait_newest_first(tmp_path):
    records = Records()
    for number in range(1, 16):
        records.launch(records.site("hipLaunchKernel", 16 * number), number, f"kernel{number}")
    records.wait(2)
    records.fault(records.site("hipMemcpy", 0x200), count=3)
    finding, text = only_finding(records, tmp_path)
    assert [site["message"] for site in finding["related"]] == [
        f"suspect: kernel{n}" for n in range(15, 4, -1)
    ]
    assert "and 2 older ones" in text and "and by 2 later calls" in text
    assert (finding["rule"], finding["kernel"], finding["reader"]["call"]) == ("suspects", None, "hipMemcpy")
    assert "AMD_SERIALIZE_KERNEL=3" in finding["fix"]


def test_where_launches_block_the_one_suspect_is_named(tmp_path):
    records = Records()
    records.launch(records.site("hipLaunchKernel", 0x10), 1)
    records.fault(flags=LAUNCHES_BLOCK)
    finding, _ = only_finding(records, tmp_path)
    assert finding["message"] == "fault: the kernel fill stopped the device"


def test_an_abort_is_a_fault_even_if_no_launch_was_seen(tmp_path):
    records = Records()
    records.fault()
    assert only_finding(records, tmp_path)[0]["message"].endswith("hiperr did not see its launch")


@pytest.mark.parametrize(
    ("cause", "flags", "code", "findings"),
    [
        (LIMITED, NULL_POINTER, "InvalidValue", 1),
        (LIMITED, 0, "InvalidValue", 2),
        (INJECTED, 0, "InvalidValue", 1),
        (INJECTED, 0, "InvalidHandle", 2),
        (0, NULL_POINTER, "InvalidValue", 2),
    ],
)
def test_what_follows_from_a_provoked_failure_is_listed_under_it(cause, flags, code, findings, tmp_path):
    records = Records()
    records.failure(records.site("hipMalloc", 0x10), cause)
    records.failure(records.site("hipMemcpy", 0x20), flags, f"hipError{code}")
    process, document = report(records.save(tmp_path))
    assert document.kinds == ["leak"] * findings
    assert ("then hipMemcpy failed" in process.stderr) == (findings == 1)


@pytest.mark.parametrize("option", ["--baseline", "--suppressions"])
def test_an_accepted_cause_does_not_hide_a_new_consequence(option, tmp_path):
    def gate(records):
        return report(
            records.save(tmp_path), "--error-exitcode", "9", "--fail-on", "warning", option, accepted
        )

    records = Records()
    records.failure(records.site("hipMalloc", 0x10), INJECTED)
    records.failure(records.site("hipMemcpy", 0x20), error="hipErrorInvalidValue")
    process, document = report(records.save(tmp_path))
    assert (len(document["findings"]), len(document["consequences"])) == (1, 1)
    accepted = tmp_path / "accepted"
    accepted.write_text(process.stdout if option == "--baseline" else generated_for(tmp_path))
    assert gate(records)[0].returncode == 0

    records.failure(records.site("hipMemset", 0x30), error="hipErrorInvalidValue")
    process, document = gate(records)
    new = [finding["origin"]["call"] for finding in document["findings"] if not finding["in_baseline"]]
    assert (process.returncode, new) == (9, ["hipMemset"])


def test_an_error_is_never_listed_under_a_warning(tmp_path):
    records = records_with_event()
    records.failure(records.site("hipMalloc", 0x20), INJECTED)
    records.kernel_event("fault", records.stack(records.code_object(), 0x1234), kernel="other")
    assert report(records.save(tmp_path))[1].kinds == ["fault", "fault", "leak"]


def test_the_fix_for_a_broken_capture_is_no_drain(tmp_path):
    records = Records()
    begin = records.site("hipStreamBeginCapture", 0x10)
    records.failure(
        records.site("hipMalloc", 0x20), BROKE_CAPTURE, "hipErrorStreamCaptureUnsupported", capture=begin
    )
    finding, _ = only_finding(records, tmp_path)
    assert (
        finding["fix"] == "move hipMalloc at libapp.so+0x20 out of the capture that begins at libapp.so+0x10"
    )
