"""Accesses that are out of bounds, and races in the LDS, in machine code."""

import itertools

import pytest
from interpreter.machine import BOUNDS, DONE, GFX90A, GFX1030, RACE, assemble

WORDS = "v_lshlrev_b32 v1, 2, v0"
BUFFER = "s_mov_b64 s[12:13], s[4:5]; s_mov_b32 s14, {}; s_mov_b32 s15, 0x20000"
SHARED = "s_mov_b64 s[12:13], src_shared_base; v_mov_b32 v3, s13"

# 250 bytes are allocated, and as many of LDS. What is found: the first thread, whether it wrote, the first
# byte outside, and the number of lanes.
OVERRUNS = {
    f"{WORDS}; global_store_dword v1, v0, s[4:5]": (62, True, 250, 2),
    f"{WORDS}; global_load_dword v2, v1, s[4:5]": (63, False, 252, 1),
    f"{WORDS}; global_atomic_add v1, v0, s[4:5] offset:8": (60, True, 250, 4),
    f"{WORDS}; {BUFFER.format(256)}; buffer_store_short v0, v1, s[12:15], 0 offen": (63, True, 252, 1),
    "global_load_ubyte v2, v0, s[4:5] offset:187": (63, False, 250, 1),
    "v_mov_b32 v1, 240; global_load_dwordx4 v[4:7], v1, s[4:5]": (0, False, 250, 64),
    "s_load_dword s9, s[4:5], 252": (0, False, 252, 1),
    "ds_write_b8 v0, v0 offset:187": (63, True, 250, 1),
    f"{WORDS}; v_add_u32 v1, -16, v1; ds_read_b32 v2, v1": (0, False, -16, 4),
    "v_mov_b32 v1, 0xf00000; ds_add_u32 v1, v0": (0, True, 0xF00000, 64),
    f"{SHARED}; v_lshlrev_b32 v2, 2, v0; flat_store_dword v[2:3], v0": (62, True, 250, 2),
    "scratch_load_ubyte v2, v0, off offset:4": (60, False, 64, 4),
    # Widened loads, a buffer's own check, and a read that only fetches zeros.
    "v_mov_b32 v1, 248; global_load_dword v2, v1, s[4:5]; ds_read_b32 v2, v1": None,
    "s_load_dwordx4 s[12:15], s[4:5], 240": None,
    f"{WORDS}; {BUFFER.format(248)}; buffer_store_dword v0, v1, s[12:15], 0 offen": None,
    "v_mov_b32 v1, 0xf00000; ds_read_b32 v2, v1": None,
}


def test_an_access_out_of_bounds_is_reported_once_for_its_wave(machine):
    found = {}
    for text, code in zip(OVERRUNS, assemble(OVERRUNS), strict=True):
        outcome = machine.run(code, allocated=250, lds=250)
        assert outcome.state == DONE and [finding.kind for finding in outcome.findings] in ([], [BOUNDS])
        found[text] = next(
            ((f.access.thread[0], f.access.is_write, f.address, f.count) for f in outcome.findings), None
        )
    assert found == OVERRUNS


def test_the_kernel_goes_on_as_on_a_card(machine):
    code = f"""v_lshlrev_b32 v2, 4, v0; ds_write_b32 v2, v0; ds_read_b32 v3, v2; {WORDS}
        global_store_dword v1, v3, s[4:5]"""
    assert machine.run(code, bytes(256), allocated=8, lds=8).words() == [*range(32), *[0] * 32]


def wait(until, load="ds_read_b32 v3, v10 offset:4"):
    return f"7: {load}; v_cmp_{until}, v3; s_cbranch_vccz 7b"


def write(value, offset=0):
    return f"v_mov_b32 v2, {value}; ds_write_b32 v10, v2 offset:{offset}"


READ, ADD, FETCH = "ds_read_b32 v3, v10", "ds_add_u32 v10, v11", "ds_add_rtn_u32 v3, v10, v11"
INCREMENT = f"{READ}; v_add_u32 v3, 1, v3; ds_write_b32 v10, v3"
SIGNAL, WAIT = write(1, 4), wait("ne_u32 vcc, 0")
LOCK = wait("eq_u32 vcc, 0", "ds_wrxchg_rtn_b32 v3, v10, v11 offset:4")
COUNT, LOAD = "ds_add_u32 v10, v11 offset:4", "global_load_dword v9, v10, s[4:5]; s_waitcnt vmcnt(0)"
IF_LAST = "ds_add_rtn_u32 v3, v10, v11 offset:4; v_cmp_eq_u32 vcc, 2, v3; s_cbranch_vccz 9f"

SWAP_IF_ZERO = f"{READ}; ds_cmpst_rtn_b32 v3, v10, v3, v11"


def only_if(lanes, join="s_and_b64 s[14:15], s[12:13], vcc"):
    """The read is made in every wave, but its value counts only in these lanes."""
    return f"{READ}; s_mov_b64 s[12:13], {lanes}; v_cmp_eq_u32 vcc, 0, v3; {join}"


# What each wave does in its first lane, on an LDS of zeros, with 0 in v10 and 1 in v11.
RACES = [
    (write(1), READ),
    (write(1), write(2)),
    (write(1), write(0)),
    (write(5), ADD),
    (write(5), FETCH, FETCH),
    (f"{write(5)}; {FETCH}", FETCH),
    (ADD, READ),
    (write(5), SWAP_IF_ZERO),
    (write(1), only_if(1)),
    (write(1), only_if(0, "s_or_b64 s[14:15], vcc, s[12:13]")),
    (f"{write(1)}; {write(0)}", READ),
    (f"{READ}; {write(1)}", write(1)),
    (f"{write(1)}; {write(2)}", write(2)),
    (INCREMENT, INCREMENT),
    ("ds_write_b8 v10, v11 offset:3", READ),
    (f"{SHARED}; v_mov_b32 v2, 0; flat_store_dword v[2:3], v11", READ),
    (f"{SIGNAL}; {write(1)}", f"{WAIT}; {READ}"),
    (f"{write(1)}; {SIGNAL}", f"{WAIT}; {READ}", READ),
    (f"{write(1)}; {SIGNAL}", f"ds_read_b32 v3, v10 offset:4; {READ}"),
    (write(1), f"s_movk_i32 s20, 300; 7: {READ}; s_sub_u32 s20, s20, 1; s_cbranch_scc0 7b"),
]
NO_RACES = [
    (READ, READ),
    (SWAP_IF_ZERO,) * 3,
    (f"{write(1)}; ds_cmpst_b32 v10, v10, v11 offset:4", f"{WAIT}; {READ}"),
    (write(1), only_if(0)),
    (write(1), f"{READ}; s_mov_b64 vcc, 0; v_cndmask_b32 v3, v11, v3, vcc"),
    (
        f"{write(1)}; {SIGNAL}",
        f"""7: {READ} offset:4; v_cmp_eq_u32 vcc, 0, v3; s_mov_b64 s[12:13], 1
            s_and_b64 vcc, s[12:13], vcc; s_cbranch_vccnz 7b; {READ}""",
    ),
    (INCREMENT, "s_nop 0"),
    (write(0), READ),
    (f"{write(1)}; {READ}",) * 3,
    (ADD, FETCH, FETCH),
    ("ds_write_b8 v10, v11", "ds_write_b8 v10, v11 offset:1", "ds_read_u16 v3, v10 offset:2"),
    (f"{write(1)}; s_barrier", f"s_barrier; {READ}"),
    (f"{write(1)}; {SIGNAL}", f"{WAIT}; {READ}"),
    (f"{READ}; {SIGNAL}", f"{WAIT}; {write(1)}"),
    (f"{write(1)}; {SIGNAL}", f"ds_read_b32 v3, v10 offset:4; s_sleep 1; {WAIT}; {READ}"),
    (
        f"{write(1)}; {SIGNAL}",
        f"{WAIT}; {write(1, 8)}",
        f"{wait('ne_u32 vcc, 0', f'{READ} offset:8')}; {READ}",
    ),
    (f"{write(1)}; {COUNT}", COUNT, f"{wait('lt_u32 vcc, 1')}; {READ}"),
    (f"{LOCK}; {INCREMENT}; {LOAD}; {write(0, 4)}",) * 3,
    (f"{write(1)}; {IF_LAST}; {READ}", f"{IF_LAST}; {READ}", f"{IF_LAST}; {READ}"),
]


def kernel(parts):
    start = f"""v_readfirstlane_b32 s9, v0; s_mov_b64 exec, 1; v_mov_b32 v10, 0; v_mov_b32 v11, 1
        ds_write2_b32 v10, v10, v10 offset1:1; {write(0, 8)}; s_barrier"""
    return start + "".join(
        f"; s_cmp_eq_u32 s9, {64 * wave}; s_cbranch_scc0 9f; {part}; 9:" for wave, part in enumerate(parts)
    )


@pytest.mark.parametrize(("cases", "races"), [(RACES, True), (NO_RACES, False)])
def test_races_do_not_depend_on_the_order_of_the_waves(machine, cases, races):
    orders = [order for parts in cases for order in set(itertools.permutations(parts))]
    wrong = []
    for order, code in zip(orders, assemble(list(map(kernel, orders))), strict=True):
        outcome = machine.run(code, workgroup=(64 * len(order), 1, 1), races=True)
        assert outcome.state == DONE
        wrong += [order] * (bool(outcome.findings) != races)
    assert wrong == []


def test_a_race_names_both_accesses_and_shows_only_where_the_lanes_are_two_waves(machine):
    code = f"{WORDS}; ds_write_b32 v1, v0; v_xor_b32 v1, 128, v1; ds_read_u16 v2, v1"
    assert machine.run(code, target=GFX90A, workgroup=(128, 1, 1), races=True).findings == []
    race = machine.run(code, target=GFX1030, workgroup=(64, 1, 1), races=True).findings[0]
    assert (race.kind, race.address, race.earlier.pc - race.access.pc) == (RACE, 128, 16)
    assert (race.access[2:], race.earlier[2:]) == (([32, 0, 0], 128, 4, True), ([0, 0, 0], 128, 2, False))


def test_a_race_is_found_after_more_accesses_than_the_log_holds(machine):
    many = f"s_movk_i32 s20, 20000; 7: {ADD} offset:8; s_sub_u32 s20, s20, 1; s_cbranch_scc0 7b"
    assert machine.run(
        kernel([f"{many}; {write(1)}", f"{many}; {READ}"]), workgroup=(128, 1, 1), races=True
    ).findings


def test_a_wave_that_spins_pushes_nothing_out_of_the_log(machine):
    spin = f"s_movk_i32 s20, 20000; 7: {READ} offset:8; s_sub_u32 s20, s20, 1; s_cbranch_scc0 7b"
    assert machine.run(kernel([write(1), f"{spin}; {READ}"]), workgroup=(128, 1, 1), races=True).findings
