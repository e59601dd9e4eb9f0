"""The `changed` findings of `hiperr run`, on the programs of shapes.hip and on the sweep's calls."""

import json
from pathlib import Path

import pytest
from changes.sweep import MACHINE, POISON, Case, Mode, Stream, sweep
from changes.table import CHANGES, UNDEFINED
from support.harness import BUILD, hiperr, on, run

SHAPES = Path(__file__).with_name("shapes.hip").read_text().splitlines()
FOLDER = BUILD / "tests/changes"
GATE_FAILED = 9


@pytest.fixture
def gate(tmp_path):
    def findings_of(command, **options):
        path = tmp_path / "report.json"
        result = hiperr(
            "run", "--error-exitcode", GATE_FAILED, "--json", path, "--", *command, cwd=FOLDER, **options
        )
        return result, json.loads(path.read_text())["findings"]

    return findings_of


def shape(runtime, *arguments):
    return on(runtime, FOLDER / "shapes", *arguments)


def marked(comment):
    return next(number for number, line in enumerate(SHAPES, 1) if line.endswith(f"// {comment}"))


def own_line(site):
    return next(frame["line"] for frame in site["frames"] if frame["file"].endswith("shapes.hip"))


@pytest.mark.parametrize("name", ["watchdog", "finalizer", "tuner_by_code", "loader_by_code"])
def test_these_pass_on_6_and_fail_on_7(name):
    assert run(shape("6", name), POISON, cwd=FOLDER).returncode == 0
    assert run(shape("7", name), POISON, cwd=FOLDER).returncode != 0


@pytest.mark.parametrize("runtime", ["5", "6", "6-preview"])
@pytest.mark.parametrize(
    ("name", "row", "says"),
    [
        ("watchdog", "unsafe-in-capture", "HIP 7 refuses it with hipErrorStreamCaptureUnsupported"),
        ("finalizer", "destroyed-stream", "can crash"),
    ],
)
def test_an_error_names_both_lines_and_the_fix(gate, runtime, name, row, says):
    result, [finding] = gate(shape(runtime, name))
    assert result.returncode == GATE_FAILED
    assert (finding["kind"], finding["severity"], finding["rule"]) == ("changed", "error", row)
    assert (own_line(finding["origin"]), own_line(finding["reader"])) == (
        marked(name),
        marked(f"begins {name}"),
    )
    assert f"shapes.hip:{marked(name)}" in finding["fix"]
    assert says in result.stderr


def test_hip_7_is_told_of_a_destroyed_stream_too(gate):
    test_an_error_names_both_lines_and_the_fix(gate, "7", "finalizer", "destroyed-stream", "can crash")


@pytest.mark.parametrize("runtime", ["6", "7"])
def test_a_reset_destroys_streams(gate, runtime):
    _, [finding] = gate(shape(runtime, "reset"))
    assert (own_line(finding["origin"]), own_line(finding["reader"])) == (
        marked("reset"),
        marked("begins reset"),
    )


@pytest.mark.parametrize("runtime", ["6", "7"])
@pytest.mark.parametrize(
    "arguments",
    [
        "watchdog --fixed",
        "finalizer --fixed",
        "reset --fixed",
        "reset_of_another_device",
        "tuner_by_both_codes",
        "tuner_by_failure",
        "tuner_of_shared_memory",
        "reused_address",
        "free_null",
    ],
)
def test_programs_that_work_on_both_get_nothing(gate, runtime, arguments):
    result, findings = gate(shape(runtime, *arguments.split()))
    assert (result.returncode, findings) == (0, [])


@pytest.mark.parametrize("runtime", ["5", "6", "7"])
def test_a_failure_of_hip_5_alone_gets_nothing(gate, runtime):
    result, findings = gate(shape(runtime, "probe_host_memory"))
    assert (result.returncode, findings) == (0, [])
    assert ("1 failure" in result.stderr) == (runtime == "5")


@pytest.mark.parametrize(
    ("name", "row", "new_code"),
    [
        ("tuner_by_code", "large-block", "hipErrorInvalidConfiguration"),
        ("loader_by_code", "empty-file", "hipErrorInvalidImage"),
    ],
)
def test_a_comparison_with_the_old_code_is_a_warning(gate, name, row, new_code):
    result, [finding] = gate(shape("6", name))
    assert result.returncode == 0
    assert (finding["kind"], finding["severity"], finding["rule"]) == ("changed", "warning", row)
    assert (finding["error"], own_line(finding["origin"])) == ("hipErrorInvalidValue", marked(name))
    assert f"accept {new_code} as well" in finding["fix"]


def test_the_fix_names_the_comparison_and_not_the_helper_that_read_the_code(gate):
    _, [finding] = gate(shape("6", "tuner_with_helper"))
    assert finding["fix"].endswith(f"shapes.hip:{marked('tuner_with_helper')}")


def test_on_7_the_call_that_invalidated_the_capture_is_named_and_not_its_end(gate):
    result, [finding] = gate(shape("7", "watchdog"))
    assert (finding["kind"], finding["severity"]) == ("changed", "error")
    assert (finding["origin"]["call"], own_line(finding["origin"])) == ("hipEventQuery", marked("watchdog"))
    assert "this call invalidated the capture" in result.stderr


@pytest.mark.parametrize("runtime", ["6", "7"])
def test_a_refusal_that_is_not_new_is_named_with_the_failure_that_it_causes(gate, runtime):
    _, [finding] = gate(shape(runtime, "allocation_in_capture"))
    assert (finding["kind"], finding["origin"]["call"]) == ("leak", "hipStreamEndCapture")
    assert own_line(finding["invalidated_by"]) == marked("allocation_in_capture")


def sweep_findings(gate, cases):
    lines = "".join(case.line() for case in cases)
    _, findings = gate(on("6", FOLDER / "state_sweep"), input=lines, env=POISON | MACHINE)
    return {(found["origin"]["call"], found["rule"]) for found in findings if found["kind"] == "changed"}


def test_a_relaxed_thread_is_advised_exactly_where_7_then_accepts_the_call(gate):
    functions = [row.function for row in CHANGES if row.before == 0 and "unsafe" in row.condition.word]
    lines = "".join(Case(function, capture=Mode.GLOBAL).line() for function in functions)
    _, findings = gate(on("6", FOLDER / "state_sweep"), input=lines, env=POISON | MACHINE)
    advised = {
        found["origin"]["call"]: "hipThreadExchange" in found["fix"]
        for found in findings
        if found["kind"] == "changed"
    }
    relaxed = sweep("7", [Case(each, capture=Mode.GLOBAL, thread_mode=Mode.RELAXED) for each in advised])
    assert advised == {case.function: outcome.result == 0 for case, outcome in relaxed.items()}
    assert (advised["hipEventQuery"], advised["hipMallocManaged"]) == (True, False)


def test_each_refusal_and_crash_is_an_error_and_the_right_call_is_not(gate):
    states = {
        "capturing-stream": (Stream.CAPTURING, Mode.GLOBAL),
        "invalidated-stream": (Stream.CAPTURING, Mode.GLOBAL, False, True),
        "null-stream-in-capture": (Stream.NULL, Mode.GLOBAL),
        "strict-capture": (Stream.IDLE, Mode.GLOBAL, False, False, False, Mode.RELAXED),
        "destroyed-stream": (Stream.DESTROYED,),
        "unsafe-in-capture": (Stream.NULL, Mode.GLOBAL),
    }
    on_6 = [row for row in CHANGES if row.function != "hipMemAdvise_v2"]
    rows = [row for row in on_6 if row.after == UNDEFINED or (row.before == 0 and row.after >= 900)]
    wrong = [Case(row.function, *states.get(row.condition.word, (Stream.IDLE, Mode.GLOBAL))) for row in rows]
    assert sweep_findings(gate, wrong) == {(row.function, row.condition.word) for row in rows}

    right = [Case(row.function) for row in rows]
    right += [Case(row.function, capture=Mode.RELAXED) for row in rows if row.condition.word != "any-capture"]
    assert sweep_findings(gate, right) == set()
