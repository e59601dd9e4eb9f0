"""The functions and errors that HIP's source has gained after 7.2.

No package of such a release is at hand, so these tests run on a mock. tests/preload has more on
__hipOnError, and on unknown functions.
"""

import pytest
from support.harness import SOURCE, answers, hiperr, run
from support.programs import compile_c
from support.reports import read_report

NAMES = """
    hipArrayGetSparseProperties
    hipDevResourceGenerateDesc hipDevSmResourceSplit hipDevSmResourceSplitByCount
    hipDeviceFlushGPUDirectRDMAWrites hipDeviceGetDevResource hipDeviceGetExecutionCtx hipDeviceGetLuid
    hipDrvMemDiscardAndPrefetchBatchAsync hipDrvMemDiscardBatchAsync hipExecutionCtxDestroy
    hipExecutionCtxGetDevResource hipExecutionCtxGetDevice hipExecutionCtxGetId hipExecutionCtxRecordEvent
    hipExecutionCtxStreamCreate hipExecutionCtxSynchronize hipExecutionCtxWaitEvent hipExtDisableLogging
    hipExtEnableLogging hipExtMemcpyBatchAsync hipExtSetLoggingParams
    hipExternalMemoryGetMappedMipmappedArray hipGetProcAddress_spt hipGraphExecGetId hipGraphGetId
    hipGraphNodeGetLocalId hipGraphNodeGetToolsId hipGreenCtxCreate hipInitDevice hipKernelGetAttribute
    hipKernelGetFunction hipKernelGetParamInfo hipKernelSetAttribute hipKernelSetAttributeForDevice
    hipKernelSetCacheConfig hipLibraryGetGlobal hipLibraryGetManaged hipLibraryGetModule
    hipMemDiscardAndPrefetchBatchAsync hipMemDiscardBatchAsync hipMemGetDefaultMemPool hipMemGetMemPool
    hipMemPrefetchBatchAsync hipMemSetMemPool hipMipmappedArrayGetMemoryRequirements
    hipModuleEnumerateFunctions hipOccupancyMaxActiveClusters hipOccupancyMaxPotentialClusterSize
    hipProfilerDisableExt hipProfilerEnableExt hipProfilerGetRecordsExt hipProfilerRegisterChunkCallbackExt
    hipStreamGetDevResource
"""
FUNCTIONS = NAMES.split()
STORING = [name for name in FUNCTIONS if not name.startswith("hipProfiler")]
ARGUMENTS = {
    "hipExtMemcpyBatchAsync": 13,
    "hipMemPrefetchBatchAsync": 8,
    "hipMemDiscardAndPrefetchBatchAsync": 8,
    "hipDrvMemDiscardAndPrefetchBatchAsync": 8,
}
ERRORS = {
    914: "hipErrorInvalidResourceType",
    915: "hipErrorInvalidResourceConfiguration",
    916: "hipErrorStreamDetached",
    1054: "hipErrorInvalidClusterSize",
}
CODES = {name: list(ERRORS)[index % len(ERRORS)] for index, name in enumerate(STORING)}


def definition(name):
    """Fails with the code that its last argument holds."""
    parameters = [f"long a{index}" for index in range(ARGUMENTS.get(name, 1))]
    result = ("store(a{})" if name in CODES else "a{}").format(len(parameters) - 1)
    return f"int {name}({', '.join(parameters)}) {{ return {result}; }}\n"


def use(name):
    arguments = ["0L"] * (ARGUMENTS.get(name, 1) - 1) + [f"{CODES.get(name, 1)}L"]
    return f'if ({name}({", ".join(arguments)})) hipSetDevice(0);\nprintf("%d ", hipGetLastError());\n'


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    mock = (SOURCE / "tests/preload/future_runtime.c").read_text() + "".join(map(definition, FUNCTIONS))
    runtime = compile_c(folder / "libamdhip64.so.7", mock, "-shared", "-fPIC")
    source = "#include <stdio.h>\nint hipGetLastError(void), hipSetDevice(int);\n"
    source += "".join(definition(name).partition(" {")[0] + ";\n" for name in FUNCTIONS)
    source += f"int main(void) {{\n{''.join(map(use, FUNCTIONS))}}}\n"
    return compile_c(folder / "client", source, runtime)


@pytest.mark.parametrize("mode", ["native", "legacy"])
def test_each_newer_function_is_followed_and_each_newer_error_named_on_a_mock(client, mode, tmp_path):
    result = hiperr("run", "--mode", mode, "--json", tmp_path / "report", "--", client)
    stored = [CODES.get(name, 0) if mode == "native" else 0 for name in FUNCTIONS]
    assert list(map(int, result.stdout.split())) == stored
    report = read_report(tmp_path / "report")
    assert report["gaps"] == []
    assert {(found["kind"], found["origin"]["call"], found["error"]) for found in report["findings"]} == {
        ("stale", name, ERRORS[code]) for name, code in CODES.items()
    }


def test_under_runtime_the_debuggers_hook_still_fires_as_often_as_bare_on_a_mock(tmp_path):
    sources = SOURCE / "tests/preload"
    mock = (
        sources / "future_runtime.c"
    ).read_text() + "void hipApiName(void) {} void __hipRegisterFatBinary(void) {}"
    runtime = compile_c(
        tmp_path / "libamdhip64.so.7", mock, "-shared", "-fPIC", "-Wl,-soname,libamdhip64.so.7"
    )
    program = compile_c(tmp_path / "client", (sources / "future_client.c").read_text(), runtime)
    bare = answers(run([program, "FSPG"], {"LD_LIBRARY_PATH": tmp_path}))
    assert bare == [101, 0, 101, 101, 2]
    assert answers(hiperr("run", "--runtime", runtime, "--", program, "FSPG")) == bare
