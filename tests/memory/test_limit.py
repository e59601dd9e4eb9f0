"""HIPERR_MEMORY_LIMIT, against the real runtimes on a software GPU that really is that small."""

import pytest
from support.harness import ALL_TESTS, REFERENCES, answers, on, preloaded, run, script, slow

MiB = 1 << 20
LIMIT = 1024 * MiB
SMALL = {"SOFTHSA_MEM_MB": 1024}
LIMITED = preloaded(memory_limit="1G", log="off") | {"SOFTHSA_MEM_MB": 4096}
ALLOCATORS = ["plain", "with_flags", "pitched", "three_d", "handle", "stream_ordered", "from_pool"]
every_reference = pytest.mark.parametrize("runtime", REFERENCES)


def played(runtime, code, env=LIMITED):
    prelude = "    from memory.allocators import *\n    used = lambda: (1024 * MiB - memory_info()[0]) / MiB"
    return answers(script(runtime, prelude + code, env))


@every_reference
@pytest.mark.parametrize("seed", range(3 if ALL_TESTS else 1))
def test_random_sequences_match_a_device_of_that_size(runtime, seed):
    # Sizes are multiples of 24 MiB, so the runtime's own few MiB never decide.
    code = f"""
    import random
    choose = random.Random({seed}).choice
    live = []
    for _ in range(1500):
        step = choose(["allocate"] * 6 + ["free"] * 4 + ["device", "read", "bad free"])
        if step == "allocate":
            allocate = choose([plain, with_flags, pitched, three_d, handle])
            outputs, release = allocate(24 * MiB * choose([1, 1, 2, 3, 5, 8, 20, 42, 43, 100]))
            live += [release] if release else []
            answer([allocate.__name__, *outputs])
        elif step == "free" and live:
            answer(live.pop(choose(range(len(live))))())
        elif step == "device":
            hip.hipSetDevice(choose([0, 1]))
        elif step == "read":
            answer(choose([get, peek, ext])())
        else:
            answer(free(4096))
    """
    bare = played(runtime, code, SMALL)
    assert {"null", "set"} <= {outputs[2] for outputs in bare if isinstance(outputs, list)}
    assert played(runtime, code) == bare


@every_reference
@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_allocation_beyond_the_limit_fails_as_a_real_one_does(runtime, allocator):
    code = f"""
    for size in 600, 100, 600, 2000:
        answer({allocator}(size * MiB)[0], peek()); ok(); answer(get())
    os._exit(0)  # by itself, HIP 7 crashes at exit once a pool has run out
    """
    bare = played(runtime, code, SMALL)
    assert [outputs[0] for outputs in bare[::3]] == [0, 0, 2, 2]
    assert played(runtime, code) == bare


@every_reference
@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_each_allocator_counts_until_its_free(runtime, allocator):
    code = f"""
    _, release = {allocator}(100 * MiB)
    answer(used()); hip.hipSetDevice(1); answer(used(), release()); hip.hipSetDevice(0); answer(used())
    """
    assert played(runtime, code) == [100, 0, 0, 0]


@every_reference
def test_stream_or_pool_decides_the_device(runtime):
    code = """
    hip.hipSetDevice(1); stream = new_stream(); hip.hipSetDevice(0)
    stream_ordered(100 * MiB, stream=stream); from_pool(200 * MiB, device=1)
    answer(used()); hip.hipSetDevice(1); answer(used())
    """
    assert played(runtime, code) == [0, 300]


@every_reference
def test_every_query_agrees_with_the_limit(runtime):
    code = """
    total, properties = c_size_t(), (c_size_t * 512)()
    hip.hipDeviceTotalMem(byref(total), 1); answer(total.value, *memory_info())
    hip.hipGetDevicePropertiesR0000(properties, 1); answer(properties[32])
    hip.hipGetDevicePropertiesR0600(properties, 1); answer(properties[36])
    """
    assert played(runtime, code) == [LIMIT] * 5


def test_limit_above_the_device_changes_nothing():
    assert played("7", "\n    answer(memory_info()[1])", LIMITED | {"HIPERR_MEMORY_LIMIT": "1T"}) == [
        4 * LIMIT
    ]


@every_reference
@pytest.mark.parametrize("allocator", ["plain", "handle", "stream_ordered"])
def test_reset_frees_its_own_device_only(runtime, allocator):
    code = f"""
    plain(600 * MiB); hip.hipSetDevice(1); {allocator}(600 * MiB)
    hip.hipDeviceReset()
    answer(plain(600 * MiB)[0]); hip.hipSetDevice(0); answer(plain(600 * MiB)[0]); os._exit(0)
    """
    assert played(runtime, code) == played(runtime, code, SMALL) == [[0, "set"], [2, "null"]]


@every_reference
def test_failed_and_repeated_frees_keep_the_count(runtime):
    code = """
    _, pointer = malloc(100 * MiB); malloc(MiB)
    stream = new_stream(); hip.hipStreamBeginCapture(stream, 0)
    answer(free(pointer)); hip.hipStreamEndCapture(stream, byref(c_void_p()))
    answer(used(), free(pointer), used(), free(pointer), free(None), used())
    """
    assert played(runtime, code) == [900, 101, 0, 1, 1, 0, 1]


@every_reference
def test_free_of_an_inner_pointer_counts_if_the_runtime_takes_it(runtime):
    code = "\n    answer(free(malloc(600 * MiB)[1] + 4096), plain(600 * MiB)[0])"
    assert played(runtime, code) == played(runtime, code, SMALL)


@every_reference
def test_released_handle_counts_while_it_is_mapped(runtime):
    code = """
    size, zero, created, address = c_size_t(64 * MiB), c_size_t(0), c_void_p(), c_void_p()
    assert hip.hipMemCreate(byref(created), size, (c_int * 8)(1, 0, 1, 0), zero) == 0
    assert hip.hipMemAddressReserve(byref(address), size, zero, None, zero) == 0
    answer(hip.hipMemMap(address, size, zero, created, zero), hip.hipMemRelease(created), used())
    answer(hip.hipMemUnmap(address, size), used())
    """
    assert played(runtime, code) == [0, 0, 64, 0, 0]


@every_reference
def test_sizes_that_overflow_are_refused(runtime):
    code = """
    plain(MiB)
    answer(plain(2**64 - 1)[0][0], pitched(2**32 * MiB, width=2**32)[0][0], three_d(2**44 * MiB)[0][0])
    answer(used())
    """
    assert played(runtime, code) == [2, 2, 2, 1]


@every_reference
def test_padding_alone_can_exceed_the_limit(runtime):
    assert played(runtime, "\n    answer(pitched(2**23 * MiB, width=1)[0][:2], used())") == [[2, "null"], 0]


@every_reference
def test_other_errors_come_before_the_limit(runtime):
    code = """
    answer(hip.hipMalloc(None, c_size_t(2000 * MiB)))
    hip.hipStreamBeginCapture(new_stream(), 0)
    answer(plain(2000 * MiB)[0], get())
    """
    assert played(runtime, code) == played(runtime, code, SMALL) == [1, [900, "untouched"], 900]


@every_reference
def test_host_and_managed_memory_do_not_count(runtime):
    code = """
    for allocate in hip.hipHostMalloc, hip.hipMallocManaged:
        answer(allocate(byref(c_void_p()), c_size_t(64 * MiB), 1), used())
    """
    assert played(runtime, code) == [0, 0, 0, 0]


@every_reference
def test_limit_of_device_turns_an_overcommit_into_out_of_memory(runtime):
    code = "\n    answer(plain(2000 * MiB)[0][0], get())"
    lenient = SMALL | {"SOFTHSA_OVERCOMMIT": 1}
    assert played(runtime, code, lenient) == [0, 0]
    assert played(runtime, code, lenient | preloaded(memory_limit="device")) == [2, 2]


@every_reference
def test_racing_threads_never_pass_the_limit(runtime):
    command = on(runtime, "tests/memory/churn", "threads", 16, 1000)
    held, used, used_at_the_end = answers(run(command, preloaded(memory_limit="32M", log="off")))
    assert 0 < held == used <= 2 * 32 * MiB
    assert used_at_the_end == 0


@slow
@every_reference
def test_count_is_right_with_a_million_live_allocations(runtime):
    env = preloaded(memory_limit=64 * 10**6) | {"SOFTHSA_MEM_MB": 8192}
    held, used, used_at_the_end = answers(run(on(runtime, "tests/memory/churn", "many", 10**6 + 10, 64), env))
    assert (held, used, used_at_the_end) == (64 * 10**6, 64 * 10**6, 0)
