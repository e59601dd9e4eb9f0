"""What the library records of launches and faults, on real HIP. tests/faults has the findings."""

import pytest
from support import records
from support.harness import OWN_RULE, RUNTIMES, on, preloaded, run
from support.records import FAILURE, FAULT, LAUNCH, REFUSAL, WAIT, entries_in

AS_A_CARD = {"SOFTHSA_CHECKS": 0}
each_runtime = pytest.mark.parametrize("runtime", RUNTIMES)


class Recording:
    def __init__(self, runtime, steps, folder, env=AS_A_CARD):
        command = on(runtime, "tests/preload/launches", *steps.split())
        self.process = run(command, preloaded(record_dir=folder, log="off") | env)
        self.entries = entries_in(folder)

    def all(self, kind):
        return [entry for entry in self.entries.values() if entry.type == kind]

    def call_at(self, site):
        return self.entries[site].texts[0]

    @property
    def suspects(self):
        """The kernel or the call of each launch that no wait covers, newest first."""
        waits = [wait.fields("QQi") for wait in self.all(WAIT)]
        found = []
        for launch in self.all(LAUNCH):
            number, stream, device, site = launch.fields("QQiI")
            covers = [
                done
                for done, on_stream, on_device in waits
                if on_device == device and on_stream in (stream, records.ALL_STREAMS)
            ]
            if number > max(covers, default=0):
                found.append((number, launch.texts[0] or self.call_at(site)))
        return [name for _, name in sorted(found, reverse=True)]


@pytest.mark.parametrize(
    ("steps", "suspects"),
    [
        ("early late", ["late", "early"]),
        ("early late early", ["early", "late"]),
        ("many late many", ["early", "late"]),
        ("many wait late", ["late"]),
        ("early wait late", ["late"]),
        ("early late-elsewhere wait-null", ["late"]),
        ("early late-elsewhere copy", ["late"]),
        ("early device-1 wait", ["early"]),
        ("early empty bounds", ["early"]),
    ],
)
def test_a_launch_is_a_suspect_until_a_wait_covers_it(steps, suspects, tmp_path):
    recording = Recording("7", steps, tmp_path)
    assert (recording.suspects, recording.all(FAULT)) == (suspects, [])


@each_runtime
@pytest.mark.parametrize("kernel", ["wild", "trap"])
def test_a_fault_is_recorded_whether_the_runtime_aborts_or_goes_on(runtime, kernel, tmp_path):
    recording = Recording(runtime, f"early wait {kernel} wait", tmp_path)
    [fault] = recording.all(FAULT)
    site, _, flags = fault.fields("IiI")
    assert (recording.suspects, flags, site != 0) == (
        [kernel],
        records.ABORTED * (runtime != "7"),
        runtime == "7",
    )


@pytest.mark.parametrize(
    ("runtime", "variable", "value"),
    [
        ("5", "AMD_SERIALIZE_KERNEL", 3),
        ("6", "HIP_LAUNCH_BLOCKING", 1),
        ("7", "HIP_LAUNCH_BLOCKING", 1),
        ("7", "AMD_SERIALIZE_KERNEL", 2),
    ],
)
def test_where_launches_block_there_is_one_suspect(runtime, variable, value, tmp_path):
    recording = Recording(runtime, "early wild late wait", tmp_path, AS_A_CARD | {variable: value})
    [fault] = recording.all(FAULT)
    assert fault.fields("IiI")[2] & records.LAUNCHES_BLOCK
    assert recording.suspects == ["wild"]


def test_a_graph_is_a_suspect(tmp_path):
    assert Recording("7", "replay wait", tmp_path).suspects[0] == "hipGraphLaunch"


def test_every_later_call_is_counted_in_the_one_fault(tmp_path):
    recording = Recording("7", "wild wait get late free", tmp_path)
    results = recording.process.stdout.split()
    [fault] = recording.all(FAULT)
    assert fault.count == len(results) - results.count("0") >= 4
    assert all(failure.fields("IiI")[2] & records.REPEATS_FAULT for failure in recording.all(FAILURE))


@each_runtime
def test_an_abort_of_the_program_is_no_fault(runtime, tmp_path):
    assert Recording(runtime, "early abort", tmp_path).all(FAULT) == []


@pytest.mark.parametrize("env", [AS_A_CARD, {}], ids=["as a card", "observed"])
def test_the_records_do_not_grow_with_the_launches(env, tmp_path):
    few, many = (Recording("7", "many wait " * rounds, tmp_path / str(rounds), env) for rounds in (1, 10))
    assert len(few.entries) == len(many.entries)


REASONS = {
    "empty": "the grid is empty",
    "large": "2048 threads; the card allows 1024",
    "bounds": "1024 threads; the kernel's launch bounds allow 256",
    "shared": "1048576 bytes of dynamic shared memory; this kernel can have 65536",
    "items": "4294967296 work-items in x; the card allows 4294967295",
}


@pytest.mark.parametrize("runtime", ["6", "7"])
def test_a_refused_launch_has_its_reason_and_is_no_fault(runtime, tmp_path):
    recording = Recording(runtime, " ".join(REASONS), tmp_path)
    assert [refusal.texts[0] for refusal in recording.all(REFUSAL)] == list(REASONS.values())
    assert recording.all(REFUSAL)[2].fields("8x6I") == (2, 1, 1, 1024, 1, 1)
    assert recording.all(FAULT) == []


@each_runtime
@pytest.mark.parametrize("mode", ["native", "own rule"])
def test_asking_for_the_reason_changes_no_answer(runtime, mode, tmp_path):
    steps = "bounds peek peek get get shared wait peek get bounds wait get"
    env = {"HIPERR_MODE": "native" if mode == "native" else OWN_RULE[runtime]}
    assert (
        Recording(runtime, steps, tmp_path, env).process.stdout
        == run(on(runtime, "tests/preload/launches", *steps.split())).stdout
    )
