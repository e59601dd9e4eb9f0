"""Whole kernels: how workgroups start, wait for each other, fault and are interrupted."""

import itertools
import random
import struct

import pytest
from interpreter.machine import (
    APERTURE,
    DONE,
    ENTRY,
    FAULTED,
    GFX90A,
    GFX942,
    GFX1030,
    GFX1100,
    GFX1100_WAVE64,
    ILLEGAL,
    LAUNCH,
    MEMORY,
    NOT_BUILT,
    RUNNING,
    SLOT,
    TRAP,
    WAITING,
    assemble,
)

ADD_ONE = "v_mov_b32 v2, 1; global_atomic_add v1, v2, s[4:5]"
ONE_LANE = "s_mov_b64 exec, 1; v_mov_b32 v1, 0"


def test_each_work_item_runs_once_also_in_the_smaller_workgroups_at_the_edges(machine):
    grid, workgroup = (23, 11, 7), (9, 5, 3)
    code = "v_mov_b32 v1, 0"
    for axis in reversed(range(3)):
        code += f"""; v_bfe_u32 v2, v0, {10 * axis}, 10; v_mad_u32_u24 v2, s{6 + axis}, {workgroup[axis]}, v2
            v_mad_u32_u24 v1, v1, {grid[axis]}, v2"""
    outcome = machine.run(
        f"{code}; v_lshlrev_b32 v1, 2, v1; {ADD_ONE}",
        bytes(4 * 23 * 11 * 7),
        grid=grid,
        workgroup=workgroup,
        threads=2,
    )
    assert set(outcome.words()) == {1}


def test_a_barrier_waits_for_every_wave_that_has_not_ended(machine):
    code = """v_readfirstlane_b32 s9, v0; s_cmp_eq_u32 s9, 128; s_cbranch_scc0 1; s_endpgm
        v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v0; s_barrier
        v_xor_b32 v2, 256, v1; ds_read_b32 v2, v2; global_store_dword v1, v2, s[4:5]"""
    outcome = machine.run(code, bytes(512), grid=(192, 1, 1), workgroup=(192, 1, 1))
    assert outcome.words() == [item ^ 64 for item in range(128)]


@pytest.mark.parametrize(("pause", "threads"), itertools.product(["s_sleep 1", "s_nop 0"], [1, 3]))
def test_workgroups_may_wait_for_later_ones_with_or_without_sleeping(machine, pause, threads):
    code = f"""{ONE_LANE}; s_cmp_lt_u32 s6, 50; s_cbranch_scc1 2f; s_sub_u32 s9, 55, s6
        1: {pause}; global_load_dword v2, v1, s[4:5] glc; v_cmp_ne_u32 vcc, s9, v2; s_cbranch_vccnz 1b
        {ADD_ONE}; 2:"""
    assert machine.run(code, bytes(4), grid=(56 * 64, 1, 1), threads=threads).words() == [6]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_grid_barrier_holds_every_workgroup_in_each_round(machine, threads):
    meet = "v_mov_b32 v4, 99; s_mov_b32 m0, 0; ds_gws_barrier v4 gds"
    note = "global_load_dword v3, v1, s[4:5]; global_atomic_add v1, v3, s[4:5] offset:4"
    code = f"{ONE_LANE}; {ADD_ONE}; {meet}; {note}; {meet}; {ADD_ONE}; {meet}; {note}"
    assert machine.run(code, bytes(8), grid=(6400, 1, 1), threads=threads).words() == [200, 100 * (100 + 200)]


def test_the_other_waves_run_while_one_waits_for_a_load(machine):
    code = """v_mov_b32 v1, 0; ds_write_b32 v1, v1; s_barrier; ds_read_b32 v3, v1
        global_load_dword v2, v1, s[4:5]; s_waitcnt vmcnt(0)
        v_mov_b32 v2, 1; ds_write_b32 v1, v2; global_atomic_add v1, v3, s[4:5]"""
    assert machine.run(code, bytes(4), grid=(256, 1, 1), workgroup=(256, 1, 1)).words() == [0]


def test_calls_return_and_messages_reach_the_host(machine):
    code = """s_mov_b32 m0, 5; s_call_b64 s[10:11], 1f; s_trap 3; s_swappc_b64 s[10:11], s[12:13]; s_endpgm
        1: s_getpc_b64 s[12:13]; s_sendmsg sendmsg(MSG_INTERRUPT); s_setpc_b64 s[10:11]"""
    outcome = machine.run(code)
    assert (outcome.state, outcome.interrupts) == (DONE, 10)


@pytest.mark.parametrize(("body", "state"), [("s_nop 0", RUNNING), ("s_sleep 1", WAITING)])
def test_a_kernel_that_never_ends_gives_control_back_in_the_callers_float_mode(machine, body, state):
    outcome = machine.run(f"1: {body}; s_branch 1b", slices=3, mode=0x0F)
    assert (outcome.state, outcome.mode_changed) == (state, False)


FAULTS = [
    ("v_mul_u32_u24 v1, 0x42, v0", "global_store_dword v1, v0, s[4:5]", MEMORY, "wrote 4 bytes at 0x"),
    ("v_mov_b32 v1, 0", "global_load_ubyte v1, v1, s[4:5] offset:-1", MEMORY, "read 1 byte at 0x"),
    ("v_mov_b32 v2, 0; v_mov_b32 v3, 0", "flat_atomic_add v[2:3], v0", MEMORY, "wrote 4 bytes at 0x0 "),
    ("s_getpc_b64 s[8:9]; v_mov_b32 v1, 0", "global_store_short v1, v0, s[8:9]", MEMORY, "wrote 2 bytes"),
    ("s_nop 0", "s_load_dwordx2 s[8:9], s[4:5], 0xffc", MEMORY, "read 8 bytes"),
    ("v_mov_b32 v1, 2", "global_atomic_add v1, v0, s[4:5]", APERTURE, "not aligned"),
    ("s_nop 0", "buffer_store_dword v1, off, s[0:3], 0 offset:64", APERTURE, "of its 64 bytes of scratch"),
    ("s_nop 0", "s_setpc_b64 s[4:5]", APERTURE, "outside its code object"),
    ("s_nop 0", "s_branch 30000", APERTURE, "outside its code object"),
    ("s_nop 0", "s_trap 2", TRAP, "trapped"),
    ("s_nop 0", "v_cubeid_f32 v0, v1, v2, v3", NOT_BUILT, "not built"),
    ("s_nop 0", "buffer_load_format_x v0, off, s[0:3], 0", NOT_BUILT, "not built"),
    ("s_nop 0", "v_mad_u32_u16 v0, v1, v2, v3 clamp", NOT_BUILT, "not built"),
    (
        "s_or_b32 s1, s1, 1; s_mov_b32 s3, 0x20000",
        "buffer_load_dword v1, off, s[0:3], 0",
        NOT_BUILT,
        "swizzled buffer",
    ),
    ("s_nop 0", "s_mov_b32 s0, src_execz", NOT_BUILT, "not built"),
    ("s_nop 0", ".long 0xffffffff", NOT_BUILT, "not built"),
    ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 6, 2), 0", "v_add_f16_e32 v0, v1, v2", NOT_BUILT, "not built"),
]


@pytest.mark.parametrize(("before", "instruction", "kind", "words"), FAULTS)
def test_a_fault_names_its_instruction(machine, before, instruction, kind, words):
    prefix, code = assemble([before, f"{before}; {instruction}"])
    outcome = machine.run(code, grid=(6400, 1, 1), threads=2)
    assert (outcome.state, outcome.fault.kind) == (FAULTED, kind)
    assert words in outcome.fault.text and outcome.fault.text.endswith(f"({instruction})")
    assert outcome.fault.access.pc == ENTRY + prefix.index(struct.pack("I", 0xBF810000))


@pytest.mark.parametrize("target", [GFX90A, GFX1100])
def test_a_fault_names_its_thread_its_workgroup_and_the_calls_that_have_not_returned(machine, target):
    code = """s_call_b64 s[10:11], 1f; s_call_b64 s[10:11], 2f; 1: s_setpc_b64 s[10:11]
        2: s_call_b64 s[12:13], 3f; 3: s_mul_i32 s9, s6, 4000; v_lshrrev_b32 v1, 10, v0
        v_mad_u32_u24 v1, v1, 24, s9
        global_store_short v1, v0, s[4:5]"""
    fault = machine.run(code, target=target, workgroup=(20, 5, 1), grid=(40, 5, 1)).fault
    assert (fault.workgroup, *fault.access[1:]) == (1, [ENTRY + 16, ENTRY + 8], [0, 4, 0], 4096, 2, True)


def test_a_kernel_may_call_another_code_object(machine):
    code = (
        f"s_getpc_b64 s[10:11]; s_add_u32 s10, s10, {SLOT + 60}; s_swappc_b64 s[12:13], s[10:11]; {ADD_ONE}"
    )
    assert machine.run(code, bytes(4), library=f"{ONE_LANE}; {ADD_ONE}; s_setpc_b64 s[12:13]").words() == [2]
    fault = machine.run(code, library="s_trap 2").fault
    assert (fault.access.pc, fault.access.callers) == (ENTRY + SLOT + 64, [ENTRY + 16])


def test_an_illegal_instruction_is_the_kernels_fault(machine):
    assert machine.run("v_illegal", target=GFX1030).fault.kind == ILLEGAL


def test_a_target_that_the_interpreter_or_comgr_lacks_is_not_built(machine):
    unknown = machine.run(b"0000", target=GFX90A._replace(machine=0x30), unknown_is_tried=True).fault
    assert unknown.kind == NOT_BUILT and "a target that is not built" in unknown.text
    recent = machine.run("s_nop 0", target=GFX942, unknown_is_tried=True).fault
    assert recent is None if machine.knows(GFX942) else recent.kind == NOT_BUILT and "too old" in recent.text


@pytest.mark.parametrize("target", [GFX90A, GFX1030, GFX1100, GFX1100_WAVE64])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_a_work_item_gets_only_the_ids_that_its_kernel_asks_for(machine, target, dimensions):
    separate = range(1, dimensions if target == GFX1030 else 1)
    code = "".join(f"v_lshl_or_b32 v0, v{i}, {10 * i}, v0;" for i in separate)
    code += "v_mov_b32 v1, 0; global_atomic_umax v1, v0, s[4:5]"
    outcome = machine.run(code, bytes(4), target=target, workgroup=(16, 8, 8), dimensions=dimensions)
    assert outcome.words() == [(15 | 7 << 10 | 7 << 20) % 2 ** (10 * dimensions)]


def test_a_fault_gives_the_first_byte_outside_and_inactive_lanes_cause_none(machine):
    code = "v_mul_u32_u24 v1, 0x42, v0; s_lshr_b64 exec, -1, {}; global_store_dwordx2 v1, v[0:1], s[4:5]"
    assert machine.run(code.format(1)).fault.address == 4096
    assert machine.run(code.format(2)).state == DONE


def test_an_instruction_that_is_not_built_is_harmless_where_no_wave_goes(machine):
    assert machine.run("s_cbranch_execnz 1f; v_cubeid_f32 v0, v1, v2, v3; 1:").state == DONE


@pytest.mark.parametrize(
    ("launch", "reason"),
    [
        ({"workgroup": (0, 1, 1)}, "from 1 to 1024 work-items"),
        ({"workgroup": (64, 17, 1)}, "from 1 to 1024 work-items"),
        ({"workgroup": (1, 1, 1), "grid": (2**32 - 1,) * 3}, "2^63 workgroups"),
        ({"lds": 65537}, "64 KiB of LDS"),
        ({"scratch": 2**20}, "128 KiB of scratch"),
        ({"descriptor_at": 2**20}, "descriptor"),
        ({"entry": -4}, "first instruction"),
    ],
)
def test_a_launch_that_cannot_start_says_why(machine, launch, reason):
    outcome = machine.run("s_nop 0", **launch)
    assert (outcome.state, outcome.fault.kind) == (FAULTED, LAUNCH)
    assert reason in outcome.fault.text


def test_indexed_registers_work_wherever_a_long_stretch_of_code_is_cut(machine):
    (bundle,) = assemble(["s_set_gpr_idx_on 1, gpr_idx(DST); v_mov_b32 v1, v0; s_set_gpr_idx_off"])
    assert machine.run(bundle[:12] * 2000 + bundle).state == DONE


def test_an_empty_grid_is_done(machine):
    assert machine.run("s_trap 2", grid=(0, 1, 1)).state == DONE


def test_damaged_code_never_harms_the_host(machine):
    (code,) = assemble(["; ".join(f"{before}; {instruction}" for before, instruction, _, _ in FAULTS[:9])])
    words = struct.unpack("28I", code[:112])
    rng, states = random.Random(1), set()
    for _ in range(1000):
        start = rng.randrange(len(words) - 4)
        damaged = [
            word ^ rng.getrandbits(32) & rng.getrandbits(32) & rng.getrandbits(32)
            for word in words[start : start + 4]
        ]
        states.add(machine.run(struct.pack("6I", *damaged, 0xBF810000, 0xBF810000), slices=2).state)
    assert {DONE, FAULTED} <= states
