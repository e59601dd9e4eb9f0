"""The HSA functions that HIP requires after 7.2, as its source has them.

These tests call them directly. They are not run on such a release, as there is no package of one.
"""

import ctypes
import struct
from ctypes import addressof, byref, c_int64, c_uint32, c_uint64, c_void_p, create_string_buffer

import pytest
from support.harness import SOFT_GPU

SUCCESS, ERROR, INVALID_ARGUMENT, INVALID_QUEUE_CREATION = 0, 0x1000, 0x1001, 0x1002
GPU = c_uint64(2)
LINEAR, BROADCAST, SWAP = range(3)
REFUSED = """
    hsa_amd_image_create_v2 hsa_amd_interop_map_buffer_with_size hsa_amd_ipc_signal_attach
    hsa_amd_ipc_signal_create hsa_amd_portable_close_dmabuf hsa_amd_portable_export_dmabuf_v2
    hsa_amd_svm_discard_batch_async hsa_amd_vmem_export_fabric_handle hsa_amd_vmem_import_fabric_handle
    hsa_ext_image_create_v2 hsa_ext_image_data_get_info_v2 hsa_ext_image_destroy_v2
    hsa_ext_image_mipmap_array_get_level hsa_amd_vmem_get_vmem_info
"""


@pytest.fixture(scope="module")
def hsa():
    library = ctypes.CDLL(SOFT_GPU)
    assert library.hsa_init() == SUCCESS
    return library


def new_signal(hsa, value):
    signal = c_uint64()
    assert hsa.hsa_signal_create(c_int64(value), 0, None, byref(signal)) == SUCCESS
    return signal


def words(*values):
    return (c_uint64 * len(values))(*values)


def operation(kind, entries, completion, source, destination, size):
    fields = (1, kind, entries, 0, completion.value, addressof(source), 0, 0, addressof(destination), size)
    return struct.pack("4H6Q72x", *fields)


@pytest.mark.parametrize("name", REFUSED.split())
def test_what_needs_images_or_other_processes_is_refused(hsa, name):
    assert getattr(hsa, name)() == ERROR


def test_queue_tells_its_agent_and_write_index(hsa):
    queue, agent = c_void_p(), c_uint64()
    assert hsa.hsa_queue_create(GPU, 64, 0, None, None, 0, 0, byref(queue)) == SUCCESS
    hsa.hsa_queue_add_write_index_screlease(queue, c_uint64(3))
    assert hsa.hsa_queue_load_write_index_scacquire(queue) == 3
    assert (hsa.hsa_amd_queue_get_info(queue, 0, byref(agent)), agent.value) == (SUCCESS, GPU.value)
    assert hsa.hsa_amd_queue_get_info(queue, 999, byref(agent)) == INVALID_ARGUMENT
    assert hsa.hsa_queue_destroy(queue) == SUCCESS


def test_queues_are_made_from_descriptions_but_not_for_copy_engines(hsa):
    compute, copy = (struct.pack("2HB3xI84x", 1, 0, engine, 64 * 128) for engine in (0, 1))
    requests = create_string_buffer(compute + copy)
    assert hsa.hsa_amd_queue_create(GPU, requests, 2) == INVALID_QUEUE_CREATION
    queue, refused = (c_void_p.from_buffer(requests, offset) for offset in (32, 96 + 32))
    assert (c_uint32.from_address(queue.value + 24).value, refused.value) == (128, None)
    hsa.hsa_queue_store_write_index_screlease(queue, c_uint64(5))
    assert hsa.hsa_queue_load_write_index_scacquire(queue) == 5
    assert hsa.hsa_queue_destroy(queue) == SUCCESS


def test_empty_executable_is_not_frozen(hsa):
    executable, state = c_uint64(), c_uint32(7)
    assert hsa.hsa_executable_create_alt(0, 0, None, byref(executable)) == SUCCESS
    assert (hsa.hsa_executable_get_info(executable, 2, byref(state)), state.value) == (SUCCESS, 0)


def test_batch_waits_and_then_takes_one_off_its_signal_for_each_operation(hsa):
    gate, done = new_signal(hsa, 1), new_signal(hsa, 5)
    one, two = create_string_buffer(b"one"), create_string_buffer(b"two")
    targets = [create_string_buffer(4) for _ in range(5)]
    sources, sizes = words(addressof(one), addressof(two)), words(1, 2)
    listed, broadcast = words(*map(addressof, targets[1:3])), words(*map(addressof, targets[3:]))
    batch = (
        operation(LINEAR, 0, done, one, targets[0], 3)
        + operation(LINEAR, 2, done, sources, listed, addressof(sizes))
        + operation(BROADCAST, 2, done, two, broadcast, 3)
    )
    assert hsa.hsa_amd_memory_async_batch_copy(batch, 3, 1, byref(gate)) == SUCCESS
    assert not any(target.value for target in targets)
    hsa.hsa_signal_store_screlease(gate, c_int64(0))
    assert [target.value for target in targets] == [b"one", b"o", b"tw", b"two", b"two"]
    assert hsa.hsa_signal_load_relaxed(done) == 2


def test_batch_with_an_unsupported_operation_copies_nothing(hsa):
    source, target, done = create_string_buffer(b"one"), create_string_buffer(4), new_signal(hsa, 2)
    batch = operation(LINEAR, 0, done, source, target, 3) + operation(SWAP, 0, done, source, target, 3)
    assert hsa.hsa_amd_memory_async_batch_copy(batch, 2, 0, None) == INVALID_ARGUMENT
    assert target.value == b""
