"""Real programs on real HIP: each mistake gives its one finding, and each corrected form none."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import harness
from support.programs import marked_line
from support.reports import watch

HERE = Path(__file__).parent
SOURCE, KERNELS, MODULE = HERE / "mistakes.hip", HERE / "kernels.hpp", HERE / "module.hip"
PROGRAM = "tests/faults/mistakes-O2"
GATE = ["--error-exitcode", "9"]
OTHER_CARD = f"ctypes.CDLL('{harness.BUILD}/tests/faults/libother_card.so')"
LAUNCH_FOR_ANOTHER_CARD = [sys.executable, "-c", f"import ctypes; {OTHER_CARD}.launch_scatter(None, 0, None)"]


def at(mark, source=None):
    is_shared = mark in ("put", "fill", "shift", "rotate writes", "rotate reads")
    return marked_line(source or (KERNELS if is_shared else SOURCE), mark)


def place(frame):
    return f"{Path(frame['file']).name}:{frame['line']}"


def related(finding, role):
    return [place(site["frames"][0]) for site in finding["related"] if site["role"] == role]


def launch_of(finding):
    return place(finding["origin"]["frames"][0])


def only_finding(process, document, kind):
    assert (document.kinds, document["gaps"]) == ([kind], []), process.stderr
    assert process.returncode == (9 if document["findings"][0]["severity"] == "error" else 0)
    return document["findings"][0]


def test_the_corrected_forms_are_silent(make):
    process, document = make(options=["--races"])
    assert (process.returncode, document["findings"], document["non_findings"]) == (0, [], []), process.stderr
    assert (document["complete"], document["notes"]) == (True, [])


# The mistake, the words for JSON that fit it, and the marks of the kernel's line and of the launch.
FAULTS = {
    "bad index": (["outside", "unmapped"], "gather", "bad index"),
    "goes on": (["outside", "unmapped"], "gather", "bad index"),
    "drains": (["outside", "unmapped"], "gather", "bad index"),
    "never awaited": (["outside", "unmapped"], "put", "never awaited"),
    **{
        f"never awaited before {ending}": (["outside", "unmapped"], "put", "never awaited")
        for ending in ("_exit", "quick_exit", "exec")
    },
    "swallowed": (["outside", "unmapped"], "put", "swallowed"),
    "freed": (["freed"], "put", "freed"),
    "freed and reused": (["freed"], "put", "freed"),
    "host": (["host"], "put", "host"),
    "peer": (["peer"], "put", "peer"),
    "failed assert": (["trap"], "assert", "failed assert"),
}


@pytest.mark.parametrize("mistake", FAULTS)
def test_a_fault_is_one_finding_at_the_kernels_line(mistake, make):
    words, access, launch = FAULTS[mistake]
    process, document = make(mistake)
    fault = only_finding(process, document, "fault")
    assert fault["rule"] in words
    assert (related(fault, "access"), launch_of(fault)) == ([at(access)], at(launch))
    assert "GetLastError" not in fault["fix"]
    assert document["non_findings"] == []
    if mistake.startswith("freed"):
        assert (related(fault, "allocation"), related(fault, "free")) == ([at("allocate")], [at("free")])


@pytest.mark.parametrize("runtime", ["5", "6"])
def test_a_fault_is_found_where_hip_aborts(runtime):
    fault = only_finding(*watch("run", [PROGRAM, "freed"], *GATE, runtime=runtime), "fault")
    assert (related(fault, "access"), related(fault, "free"), fault["reader"]) == (
        [at("put")],
        [at("free")],
        None,
    )


def test_a_fault_names_the_inlined_callers_and_the_call_that_got_the_error():
    process, document = watch("run", [PROGRAM, "freed"], runtime="7")
    [fault] = document["findings"]
    [access] = (site for site in fault["related"] if site["role"] == "access")
    assert [(frame["function"], place(frame)) for frame in access["frames"]] == [
        ("put<...>", at("put")),
        ("fill<...>", at("fill")),
    ]
    assert (fault["kernel"], fault["bytes"], fault["error"]) == ("fill<...>", 4, "hipErrorIllegalAddress")
    assert place(fault["reader"]["frames"][0]) == at("wait")
    assert "launched by fill<...><<<4, 256>>>" in process.stderr


def test_an_unchecked_allocation_is_lost_and_its_null_pointer_a_fault(make):
    process, document = make("null")
    assert sorted(document.kinds) == ["fault", "lost"], process.stderr
    fault, lost = sorted(document["findings"], key=lambda finding: finding["kind"])
    assert (fault["rule"], launch_of(fault), launch_of(lost)) == ("null", at("null"), at("unchecked"))


def test_memory_that_went_back_to_a_pool_is_out_of_use(make):
    process, document = make("freed to pool")
    [finding] = document["findings"]
    assert (process.returncode, finding["rule"], launch_of(finding)) == (9, "freed", at("freed to pool"))
    assert (related(finding, "allocation"), related(finding, "free")) == ([at("from pool")], [at("to pool")])


def test_one_element_too_many_is_one_finding_for_all_launches_and_instances(make):
    finding = only_finding(*make("one too many"), "out-of-bounds")
    assert (related(finding, "access"), launch_of(finding), finding["count"]) == (
        [at("put")],
        at("one too many"),
        4,
    )
    assert finding["message"].endswith("wrote 4 bytes just past the end of an allocation of 4000 bytes")
    assert related(finding, "allocation") == [at("allocate")]


def test_a_read_beyond_an_allocation_is_a_warning(make):
    finding = only_finding(*make("read too many"), "out-of-bounds")
    assert (finding["severity"], related(finding, "access")) == ("warning", [at("gather")])
    assert "4 bytes past the end" in finding["message"]


def test_a_write_beyond_shared_memory(make):
    finding = only_finding(*make("beyond shared"), "out-of-bounds")
    assert (finding["rule"], related(finding, "access")) == ("lds", [at("shift")])


def test_a_race_names_both_lines(make):
    finding = only_finding(*make("race", options=["--races"]), "race")
    assert (related(finding, "access"), launch_of(finding)) == (
        [at("rotate writes"), at("rotate reads")],
        at("race"),
    )
    assert finding["fix"] == f"put __syncthreads() between {at('rotate writes')} and {at('rotate reads')}"


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ("launch bounds", "1024 threads; the kernel's launch bounds allow 256"),
        ("empty grid", "empty"),
        ("huge grid", "work-items"),
        ("much shared", "shared memory"),
        ("read twice", "2048 threads"),
    ],
)
def test_a_program_that_stops_on_a_refused_launch_is_told_why(mistake, reason, make):
    process, document = make(mistake)
    [note] = document["non_findings"]
    assert (process.returncode, document["findings"], note["rule"]) == (3, [], "stopped")
    assert launch_of(note) == at(mistake) and reason in note["refusal"]
    assert f"  refused: {note['refusal']}\n" in process.stderr


def test_a_refused_launch_that_nobody_checks_is_lost_with_its_reason(make):
    process, document = make("launch bounds unchecked")
    assert "launch bounds allow 256" in only_finding(process, document, "lost")["refusal"]
    assert "raised by narrow<<<2, 1024>>>" in process.stderr


@pytest.mark.parametrize("mistake", ["lazy handle", "lazy handle returns"])
def test_the_call_that_breaks_a_capture_is_named_with_the_captures_start(mistake, make):
    _, document = make(mistake)
    [first] = [*document["findings"], *document["non_findings"]]
    assert (launch_of(first), related(first, "capture")) == (at("lazy handle"), [at("capture")])
    assert "GetLastError" not in (first["fix"] or "")


def test_a_fault_in_sarif_junit_a_baseline_and_a_suppression(tmp_path):
    def run(*options, runtime="7"):
        return watch("run", [PROGRAM, "freed"], *GATE, *options, runtime=runtime)

    files = ["--sarif", tmp_path / "r.sarif", "--junit", tmp_path / "r.xml", "--source-root", harness.SOURCE]
    process, document = run(*files, "--gen-suppressions")
    [result] = json.loads((tmp_path / "r.sarif").read_text())["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]
    assert (
        f"{location['artifactLocation']['uri']}:{location['region']['startLine']}"
        == f"tests/faults/{at('put')}"
    )
    failure = ElementTree.parse(tmp_path / "r.xml").find("testsuite/testcase/failure")
    assert failure.get("type") == "fault" and at("free") in failure.text

    (tmp_path / "known.json").write_text(json.dumps(document))
    _, on_another_release = run("--baseline", tmp_path / "known.json", runtime="6")
    assert [finding["in_baseline"] for finding in on_another_release["findings"]] == [True]

    line = f"fault:^handled at {at('put')}$"
    assert line in process.stderr
    (tmp_path / "a.supp").write_text(line)
    process, document = run("--suppressions", tmp_path / "a.supp")
    assert (process.returncode, document["findings"], document["suppressed"]) == (3, [], 1)


@pytest.mark.parametrize(
    ("runtime", "code"),
    [
        *((runtime, "module.hsaco") for runtime in harness.REFERENCES),
        *(pytest.param(runtime, "libscatter.so", marks=harness.slow) for runtime in harness.RUNTIMES),
    ],
)
def test_a_fault_in_a_graph_that_python_replays_names_the_replay(runtime, code):
    """HIP 5.2 does not capture the launch of a module's kernel, but runs it at once."""
    command = [sys.executable, HERE / "replay.py", harness.BUILD / "tests/faults" / code]
    fault = only_finding(*watch("run", command, *GATE, runtime=runtime), "fault")
    assert (fault["kernel"], related(fault, "access")) == ("scatter", [at("scatter", MODULE)])
    replay = fault["origin"]
    assert (replay["call"], place(replay["python_frames"][0])) == (
        "hipGraphLaunch",
        at("replay", HERE / "replay.py"),
    )


@pytest.mark.parametrize("runtime", [pytest.param("5", marks=harness.slow), "6", "7"])
@pytest.mark.parametrize("blocks", [False, True], ids=["as it is", "blocking"])
def test_a_gpu_that_tells_nothing_gives_the_suspects(blocks, runtime):
    env = {"SOFTHSA_CHECKS": 0} | ({"AMD_SERIALIZE_KERNEL": 3} if blocks else {})
    fault = only_finding(*watch("run", [PROGRAM, "bad index"], *GATE, runtime=runtime, env=env), "fault")
    if blocks:
        assert (fault["kernel"], launch_of(fault)) == ("gather", at("bad index"))
        assert "main" in [frame["function"] for frame in fault["origin"]["frames"]]
    else:
        assert at("bad index") in related(fault, "suspect") and "AMD_SERIALIZE_KERNEL=3" in fault["fix"]


@pytest.mark.parametrize(
    ("target", "level"),
    [
        pytest.param(target, level, marks=[] if (target, level) == ("gfx1100", "-O2") else harness.slow)
        for target in ("gfx90a", "gfx942", "gfx1100")
        for level in ("-O0", "-O2")
    ],
)
def test_one_run_finds_overruns_a_race_and_a_fault_in_what_hiprtc_compiled(target, level):
    command = [sys.executable, HERE / "run_time.py", KERNELS, f"--offload-arch={target}", level]
    process, document = watch("run", command, *GATE, "--races", runtime="7", env={"SOFTHSA_ISA": target})
    found = [(finding["kind"], related(finding, "access")) for finding in document["findings"]]
    assert (process.returncode, document["gaps"]) == (9, []), process.stderr
    assert found == [
        ("fault", [at("rotate reads")]),
        ("out-of-bounds", [at("put")]),
        ("out-of-bounds", [at("shift")]),
        ("race", [at("rotate writes"), at("rotate reads")]),
    ]


@harness.slow
@pytest.mark.parametrize("runtime", harness.RUNTIMES)
def test_a_library_for_another_card_is_named_with_its_targets(runtime):
    process, document = watch("run", LAUNCH_FOR_ANOTHER_CARD, *GATE, runtime=runtime)
    [gap] = document["gaps"]
    assert (process.returncode, gap["cause"], document["findings"]) == (125, "no-code", [])
    assert "gfx908" in gap["message"] and "gfx90a" in gap["message"]


@harness.slow
@pytest.mark.parametrize("runtime", harness.REFERENCES)
def test_on_a_chosen_card_its_launch_is_named_too(runtime):
    """HIP 6 refuses the launch, and HIP 7 crashes in it."""
    process, document = watch("run", LAUNCH_FOR_ANOTHER_CARD, runtime=runtime, env={"SOFTHSA_ISA": "gfx90a"})
    assert document.causes == ["no-code"]
    if runtime == "6":
        [lost] = document["findings"]
        assert (lost["kernel"], launch_of(lost)) == ("scatter", at("launch", MODULE)) and "gfx908" in lost[
            "refusal"
        ]
    else:
        assert f"hipLaunchKernel(scatter) at {at('launch', MODULE)} was running" in process.stderr


@harness.slow
def test_without_lines_a_fault_gives_the_offset_and_says_how_to_get_them():
    process, document = watch("run", ["tests/faults/mistakes-without-lines", "freed"], *GATE, runtime="7")
    assert only_finding(process, document, "fault")["fix"].endswith("build the kernel with -g")
    assert " of its code object" in process.stderr


def test_the_demos_program():
    fault = only_finding(*watch("run", ["kernels/use_after_free"], *GATE, runtime="5"), "fault")
    assert related(fault, "access") == [at("access", harness.SOURCE / "kernels/use_after_free.hip")]


@pytest.mark.parametrize("skips_handlers", [0, pytest.param(1, marks=harness.slow)])
def test_a_kernel_that_the_exit_interrupts_is_a_gap(skips_handlers):
    command = ["tests/softgpu/softgpu-execution", "leave-running", skips_handlers]
    process, document = watch("run", command, *GATE, runtime="7")
    assert (process.returncode, document.kinds, document.causes) == (125, [], ["interrupted-kernel"])
