"""Every wrapped function, called once at rest and once during capture, affects the readers as it should."""

import functools
import re

from conformance.pairings import PAIRINGS, RULE_CHANGING, each_of, output_of
from support.harness import RUNTIMES, SOURCE, slow

TABLE = SOURCE / "common/tables/hip_functions.def"
FUNCTIONS = re.findall(r"^FUNCTION\((\w+),", TABLE.read_text(), re.MULTILINE)
MISSING = -1
CRASH_ON_ZEROS = """
    __hipPopCallConfiguration hipCtxCreate hipCtxGetCurrent hipCtxGetSharedMemConfig hipDrvMemcpy2DUnaligned
    hipGetDriverEntryPoint hipGetDriverEntryPoint_spt hipGetProcAddress hipMemcpyParam2D hipMemcpyParam2DAsync
    hipGraphAddExternalSemaphoresSignalNode hipGraphAddExternalSemaphoresWaitNode
    hipGraphExecExternalSemaphoresSignalNodeSetParams hipGraphExecExternalSemaphoresWaitNodeSetParams
    hipGraphExternalSemaphoresSignalNodeGetParams hipGraphExternalSemaphoresSignalNodeSetParams
    hipGraphExternalSemaphoresWaitNodeGetParams hipGraphExternalSemaphoresWaitNodeSetParams
    hipStreamUpdateCaptureDependencies
"""


def sweep(runtime, env=None):
    """(function, context) -> (result, Ext's answer, Get's answer), for each call that came back."""
    rows = map(str.split, output_of(runtime, "sweep", input="\n".join(FUNCTIONS), env=env).splitlines())
    return {(function, context): tuple(map(int, answers)) for function, context, *answers in rows}


bare_sweep = functools.cache(sweep)


def own_effect(answers):
    """What a call returned and what it stored. Releases without Ext are legacy, so there Get tells."""
    result, ext, get = answers
    return result, get if ext == MISSING else ext


def comparable(pairing):
    """The reference's answers for the calls that both bare releases survive and do alike."""
    own, reference = bare_sweep(pairing.runtime), bare_sweep(pairing.reference)
    return {
        call: answers
        for call, answers in reference.items()
        if call in own and own_effect(own[call]) == own_effect(answers)
    }


def mismatches(pairing, got):
    wanted = comparable(pairing)
    return [
        f"{call}: got {got.get(call)}, wanted {wanted[call]}"
        for call in wanted
        if got.get(call) != wanted[call]
    ]


@each_of(PAIRINGS)
def test_no_mismatch(pairing):
    assert len(comparable(pairing)) > (400 if pairing.runtime == "5" else 800)
    found = mismatches(pairing, sweep(pairing.runtime, pairing.environment(log="calls")))
    assert not found, "(result, Ext, Get) differ:\n" + "\n".join(found)


@each_of(RULE_CHANGING)
def test_mismatches_without_the_library(pairing):
    assert len(mismatches(pairing, bare_sweep(pairing.runtime))) > 30


@slow
def test_only_the_known_functions_crash_every_runtime_that_has_them():
    calls = [(function, result) for r in RUNTIMES for (function, _), (result, *_) in bare_sweep(r).items()]
    called = {function for function, result in calls if result != MISSING}
    absent = {function for function in FUNCTIONS if calls.count((function, MISSING)) == 2 * len(RUNTIMES)}
    assert set(FUNCTIONS) - called - absent == set(CRASH_ON_ZEROS.split())
