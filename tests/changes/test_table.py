"""The table of changes says exactly how bare HIP 6.4 and 7 differ, and the library applies it so."""

import functools
import itertools
import re

import pytest
from changes.sweep import CRASHED, MISSING, Case, Flaw, Mode, Stream, sweep
from changes.table import CHANGES, FUNCTIONS, LOGGED, UNDEFINED, logged_change
from support.harness import ALL_TESTS, slow

NOT_SUPPORTED = 801
INVALIDATED = 2
REFUSALS = {900, 901, 906}
MODES = [Mode.GLOBAL, Mode.THREAD_LOCAL, Mode.RELAXED]
LIVE_STREAMS = [stream for stream in Stream if stream != Stream.DESTROYED]

# The software GPU has no images, graphics, page migration or shared handles.
LACKS_IMAGES = re.compile("Array|Texture|Tex(Ref|Object)|GetTexRef|Surface|ChannelDesc|Memcpy(.toA|Ato)")
LACKS_INTEROP = re.compile("Graphics|GLGet|MemRangeGet")
LACKS_HANDLES = re.compile(
    "External|Ipc|Shareable|(Ex|Im)portPointer|MemGetAccess|Link(Add|Complete|Destroy)"
)
NOT_IN_6_4 = re.compile("Ctx(GetApi|[GS]etCache|[GS]etFlags|SetShared|Synchronize)|Profiler|SetValidDevices")
NEEDS_A_CAPTURE = re.compile("EndCapture|UpdateCapture")


@functools.cache
def at_rest():
    """The outcomes on 6.4 of the functions that 7 has too."""
    old, new = (sweep(runtime, [Case(function) for function in FUNCTIONS]) for runtime in "67")
    return {case.function: old[case] for case in old if MISSING not in (old[case].result, new[case].result)}


def streams_of(function):
    outcome = at_rest()[function]
    return LIVE_STREAMS if outcome.has_passed_stream or outcome.has_passed_event else [Stream.IDLE]


def cases_of_any(function):
    for stream in streams_of(function):
        yield Case(function, stream)
        yield Case(function, stream, Mode.GLOBAL, is_invalidated=True)
        for mode, is_other_thread in itertools.product(MODES, [False, True]):
            yield Case(function, stream, mode, is_other_thread=is_other_thread)
    if at_rest()[function].has_passed_stream:
        yield Case(function, Stream.DESTROYED)
    for flaw in Flaw:
        if (function, flaw) == ("hipLaunchByPtr", Flaw.LARGE_GRID):
            continue  # its grid comes in an earlier call, so hiperr does not tell of this change
        if flaw >= Flaw.ZERO_1 or re.search("Launch|AddKernelNode|ModuleLoad", function):
            yield Case(function, flaw=flaw)


def cases_in_every_state(function):
    for state in itertools.product(streams_of(function), MODES, *[[False, True]] * 3, MODES):
        yield Case(function, *state)


@functools.cache
def all_cases():
    """Every function in the main states, and one function of each set of capture rows in all of them.

    The quick run takes every eighth function.
    """
    with_rows = {
        tuple(row.condition for row in CHANGES if row.function == function): function
        for function in sorted({row.function for row in CHANGES if row.after in REFUSALS}, reverse=True)
    }
    cases = [*map(cases_of_any, at_rest()), *map(cases_in_every_state, with_rows.values())]
    extra = [
        Case(function, capture=Mode.GLOBAL, thread_mode=mode, is_other_thread=True)
        for function in at_rest()
        for mode in MODES
    ]
    extra += [
        Case(f"hipStreamEndCapture{spt}", Stream.CAPTURING, Mode.GLOBAL, flaw=Flaw.ZERO_2)
        for spt in ("", "_spt")
    ]
    chosen = set(list(at_rest())[:: 1 if ALL_TESTS else 8])
    return [case for case in dict.fromkeys(itertools.chain(*cases, extra)) if case.function in chosen]


@functools.cache
def outcomes(runtime, is_watched=False):
    return sweep(runtime, all_cases(), LOGGED if is_watched else None)


def is_comparable(case, old):
    lacks_images = old == NOT_SUPPORTED and LACKS_IMAGES.search(case.function)
    lacks_images = lacks_images or (
        case.capture != Mode.NO_CAPTURE and re.search("2D(To|From)ArrayAsync", case.function)
    )
    return old != CRASHED and not lacks_images and not LACKS_INTEROP.search(case.function)


def fail_with(problems):
    assert not problems, f"{len(problems)} cases:\n" + "\n".join(problems[:60])


def test_the_arguments_are_valid():
    assert len(at_rest()) > 450
    excuses = [LACKS_IMAGES, LACKS_INTEROP, LACKS_HANDLES, NOT_IN_6_4, NEEDS_A_CAPTURE]
    failing = {function for function, outcome in at_rest().items() if outcome.result != 0}
    assert [function for function in failing if not any(excuse.search(function) for excuse in excuses)] == []


def test_a_change_is_told_exactly_where_the_runtimes_differ():
    problems = []
    for case in all_cases():
        old, new = outcomes("6")[case].result, outcomes("7")[case].result
        watched = outcomes("6", is_watched=True)[case]
        change = logged_change(watched.log)
        told = change[1] if change else old
        is_right = told == new or (told == UNDEFINED and case.stream == Stream.DESTROYED and old != new)
        if is_comparable(case, old) and (not is_right or watched.result != old or (change and told == old)):
            problems.append(f"{case}: {old} on 6.4 ({watched.result} watched), {new} on 7, told {change}")
    fail_with(problems)


@slow
def test_each_row_is_seen_on_the_runtimes():
    seen = set()
    for case in all_cases():
        old, new = outcomes("6")[case].result, outcomes("7")[case].result
        change = logged_change(outcomes("6", is_watched=True)[case].log)
        seen.add((case.function, change[0], old, change[1]) if change else (case.function, None, old, new))
    unseen = [
        row
        for row in CHANGES
        if (
            row.function,
            row.condition.word if row.before != row.after else None,
            row.before,
            row.after,
        )
        not in seen
    ]
    # The random sequences have the captured events, and test_findings.py the failure of HIP 5.
    seen_elsewhere = {"null-stream-joins", "captured-event", "unknown-pointer"}
    unseen = {row.function for row in unseen if row.condition.word not in seen_elsewhere}
    assert unseen == {"hipMemAdvise_v2"}  # 6.4 lacks it


@slow
def test_each_function_that_7_refuses_during_a_capture_has_a_row():
    refused = {
        case.function
        for case, outcome in outcomes("7").items()
        if case.flaw == Flaw.NONE
        and outcome.result in (900, 906)
        and outcomes("7")[Case(case.function, case.stream)].result == 0
    }
    assert len(refused) > 50
    assert refused - {row.function for row in CHANGES if row.after in REFUSALS} == set()


def test_the_table_knows_which_refusals_invalidate():
    invalidates = {row.condition.word: row.condition.invalidates for row in CHANGES}
    problems = []
    for case, outcome in outcomes("7").items():
        change = logged_change(outcomes("6", is_watched=True)[case].log)
        is_about_the_capture = not case.is_invalidated and case.stream != Stream.JOINED
        is_refusal = change and change[1] in REFUSALS and is_about_the_capture
        if is_refusal and invalidates[change[0]] != (outcome.capture_status == INVALIDATED):
            problems.append(f"{case}: {change}, and the status is {outcome.capture_status}")
    fail_with(problems)


@pytest.mark.parametrize("runtime", ["5", "7"])
def test_other_releases_are_told_of_each_refusal_and_no_other(runtime):
    cases = [case for case in all_cases() if case.capture != Mode.NO_CAPTURE and not case.is_invalidated]
    cases = [case for case in cases if any(row.function == case.function for row in CHANGES)]
    cases = [
        case for case in cases if runtime != "5" or case.stream != Stream.LEGACY
    ]  # 5.2 has no such stream
    newly_refused = {row.function for row in CHANGES if row.before == 0 and row.after in REFUSALS}
    problems, count = [], 0
    for case, watched in sweep(runtime, cases, LOGGED).items():
        new = outcomes("7")[case].result
        change = logged_change(watched.log)
        told = change[1] if change and change[1] in REFUSALS else None
        is_new_here = case.function in newly_refused if runtime == "7" else watched.result == 0
        is_refused_at_rest = outcomes("7")[Case(case.function, case.stream)].result in REFUSALS
        wanted = new if is_new_here and new in REFUSALS and not is_refused_at_rest else None
        count += wanted is not None
        if told != wanted and (runtime == "7" or watched.result == 0) and new != CRASHED:
            problems.append(f"{case}: {watched.result} here, {new} on 7, told {change}")
    fail_with(problems)
    assert count > (500 if ALL_TESTS else 0)
