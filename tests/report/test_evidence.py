"""What a report says of its own reasons, and what it does where they are missing."""

import re
import shutil
from pathlib import Path

import pytest
from support import harness
from support.programs import build, line_of, record
from support.records import CHEVRON, CLEARED, LEGACY_READ, OF_LAUNCH, Records
from support.reports import report, watch

HERE = Path(__file__).parent
SOURCE = HERE / "endings.c"
GATE = ["--error-exitcode", "9", "--fail-on", "warning"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("endings") / "app", SOURCE, "-g")


def test_explain_gives_the_reasons_for_a_finding_and_for_a_failure_that_is_none(program, tmp_path):
    records = record(tmp_path, program, "lose")
    plain, document = report(records)
    assert "why:" not in plain.stderr and document["non_findings"] == []

    process, document = report(records, "--explain")
    [lost], [fine] = document["findings"], document["non_findings"]
    assert lost["explanation"][0].startswith(
        f"the result of hipSetDevice at endings.c:{line_of(SOURCE, '1001')} "
    )
    assert fine["message"] == "hipErrorInvalidDevice is no finding, as the program sees it, and it is cleared"
    assert fine["explanation"][-1] == "that read checks the call that failed"
    assert all(f"  why: {line}\n" in process.stderr for line in lost["explanation"] + fine["explanation"])


@pytest.mark.parametrize(("call", "kind"), [("hipSetDevice(99)", "lost"), ("read_late()", "stale")])
def test_a_result_whose_use_is_unknown_fails_the_gate_and_is_not_stated_as_a_fact(call, kind, tmp_path):
    """Without its symbols, nothing tells the program's counter from one of coverage."""
    (tmp_path / "app.c").write_text(
        f"""#include <hip/hip_runtime_api.h>
        #define read_late() (hipSetDevice(99) && !hipSetDevice(0) && hipGetLastError())
        long counter;
        int main(void) {{ if ({call}) counter++; }}"""
    )
    records = record(tmp_path / "records", build(tmp_path / "app", tmp_path / "app.c", "-s", "--coverage"))
    process, document = report(records, "--error-exitcode", "9")
    [finding] = document["findings"]
    assert (process.returncode, finding["kind"]) == (9, kind)
    assert "hiperr could not tell" in finding["message"] and "to settle it, " in finding["unknown"]
    assert f"  unknown: {finding['unknown']}\n" in process.stderr


def test_a_finding_shows_the_line_to_change(program, tmp_path):
    process, _ = report(record(tmp_path, program, "lose"))
    assert re.search(
        rf"  fix: .*\n +{line_of(SOURCE, '1001')} \| \(void\)hipSetDevice\(1001\);\n", process.stderr
    )


def test_a_fix_for_a_line_of_another_language_is_in_words(tmp_path):
    source = tmp_path / "app.c"
    source.write_text(
        '#line 1 "main.rs"\nint hipSetDevice(int); int main(void) { return !hipSetDevice(99); }'
    )
    [finding] = report(record(tmp_path / "records", build(tmp_path / "app", source, "-g")))[1]["findings"]
    assert finding["fix"].startswith("call hipGetLastError, and ignore its result, where the failure")


def test_the_failure_on_which_a_program_stops_is_a_note(program):
    process, document = watch("run", [program, "stop"], *GATE)
    [note] = document["non_findings"]
    assert (process.returncode, document["findings"], note["rule"]) == (4, [], "stopped")
    assert note["origin"]["handler"]["line"] == line_of(SOURCE, "1002")
    assert (
        "hiperr: note: the program stopped on hipErrorInvalidDevice\n  raised by hipSetDevice"
        in process.stderr
    )


def test_a_deleted_binary_gives_a_gap_and_no_verdict(program, tmp_path):
    records = record(tmp_path / "records", shutil.copy(program, tmp_path), "drain later")
    assert report(records, *GATE)[0].returncode == 0
    (tmp_path / "app").unlink()
    process, document = report(records, *GATE)
    assert (process.returncode, document.kinds, document.causes) == (125, [], ["missing-binary"])
    assert report(records, *GATE, "--allow-gaps")[0].returncode == 0


@pytest.mark.parametrize(("exit_status", "kinds", "notes"), [(0, ["lost"], []), (None, [], ["killed"])])
def test_a_process_that_is_killed_before_its_next_call_gets_no_verdict(exit_status, kinds, notes, tmp_path):
    records = Records()
    records.thread(1, last_node=records.failure(records.site("hipLaunchKernel", 0x10), CHEVRON))
    _, document = report(records.save(tmp_path, exit_status=exit_status))
    assert (document.kinds, [note["rule"] for note in document["non_findings"]]) == (kinds, notes)


def test_a_failure_whose_read_may_be_cut_off_gets_no_verdict(tmp_path):
    records = Records()
    failure = records.failure(records.site("hipLaunchKernel", 0x10), CHEVRON)
    records.step(failure, records.site("hipGetLastError", 0x20), LEGACY_READ | CLEARED)
    (tmp_path / "app.hiperr").write_bytes(records.content()[:-8])
    _, document = report(tmp_path)
    assert (document.kinds, document.causes) == ([], ["damaged-records"])


def test_a_refused_launch_shows_its_shape_and_the_reason(tmp_path):
    records = Records()
    failure = records.failure(records.site("hipLaunchKernel", 0x10), CHEVRON | OF_LAUNCH, kernel="_Z4fillPi")
    records.refusal(failure, "too much shared memory", (2, 3, 1, 64, 1, 1), 99999)
    process, document = report(records.save(tmp_path))
    assert document["findings"][0]["refusal"] == "too much shared memory"
    assert "raised by fill<<<(2, 3, 1), 64, 99999>>>" in process.stderr


def test_the_fix_for_an_installed_library_is_at_the_users_own_call(tmp_path):
    (tmp_path / "prefix/conda-meta").mkdir(parents=True)
    (tmp_path / "prefix/lib").mkdir()
    library = tmp_path / "prefix/lib/libvendor.so"
    (tmp_path / "vendor.c").write_text(
        "int hipSetDevice(int); int solve(void) { return hipSetDevice(99) ? 0 : 7; }"
    )
    build(library, tmp_path / "vendor.c", "-shared", "-fPIC")
    (tmp_path / "user.c").write_text("int solve(void);\nint main(void) {\n  return solve() == 7;\n}\n")
    process = harness.run(["gcc", "-g", "user.c", library, "-o", "user"], cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    [finding] = report(record(tmp_path / "records", tmp_path / "user"))[1]["findings"]
    assert finding["fix"].startswith("call (void)hipGetLastError() after your call at user.c:3; ")
    assert "the installed library libvendor.so" in finding["fix"]


def test_workers_that_are_terminated_between_a_failure_and_its_drain_pass_the_gate(program):
    process, document = watch("run", [program, "terminate"], *GATE)
    assert (process.returncode, document.kinds) == (0, []), process.stderr
