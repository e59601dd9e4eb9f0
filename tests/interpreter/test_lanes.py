"""Instructions in which lanes exchange values, against their models."""

from interpreter.registers import Cases

CASES = Cases()


def within_row(lane, column):
    return lane // 16 * 16 + column if 0 <= column < 16 else None


DPP = {
    "quad_perm:[3,0,0,2]": lambda n: n // 4 * 4 + [3, 0, 0, 2][n % 4],
    "row_shl:3": lambda n: within_row(n, n % 16 + 3),
    "row_shr:1": lambda n: within_row(n, n % 16 - 1),
    "row_shr:11": lambda n: within_row(n, n % 16 - 11),
    "row_ror:5": lambda n: within_row(n, (n - 5) % 16),
    "wave_shl:1": lambda n: n + 1 if n < 63 else None,
    "wave_rol:1": lambda n: (n + 1) % 64,
    "wave_shr:1": lambda n: n - 1 if n else None,
    "wave_ror:1": lambda n: (n - 1) % 64,
    "row_mirror": lambda n: within_row(n, 15 - n % 16),
    "row_half_mirror": lambda n: n // 8 * 8 + 7 - n % 8,
    "row_bcast:15": lambda n: n // 16 * 16 - 1 if n >= 16 else None,
    "row_bcast:31": lambda n: 31 if n >= 32 else None,
    "row_newbcast:9": lambda n: within_row(n, 9),
}

SWIZZLES = {
    "QUAD_PERM,1,1,3,0": lambda n: n // 4 * 4 + [1, 1, 3, 0][n % 4],
    "SWAP,8": lambda n: n ^ 8,
    "REVERSE,16": lambda n: n ^ 15,
    "BROADCAST,8,5": lambda n: n // 8 * 8 + 5,
    "ROTATE,1,3": lambda n: n & 32 | (n - 3) % 32,
    'BITMASK_PERM,"i01pi"': lambda n: (n & 0b110011 | 0b100) ^ 0b10001,
}


def add_shuffle(text, source_of, zeros=True, rows=15, banks=15, then=lambda value, _: value, destination=8):
    def model(old, new):
        active = old.active()
        for lane in active:
            source = source_of(old, lane)
            if rows >> lane // 16 & banks >> lane // 4 % 4 & 1 and (source in active or zeros):
                new.put(
                    destination, lane, then(old.get(2, source) if source in active else 0, old.get(4, lane))
                )

    CASES.add(text, model)


for control, lane_of in DPP.items():
    pattern = lambda _, lane, f=lane_of: f(lane)  # noqa: E731
    add_shuffle(f"v_mov_b32_dpp v2, v2 {control}", pattern, False, destination=2)
    add_shuffle(f"v_mov_b32_dpp v8, v2 {control} row_mask:0xa bound_ctrl:0", pattern, rows=0xA)
    add_shuffle(f"v_sub_u32_dpp v8, v2, v4 {control} bank_mask:7", pattern, False, banks=7, then=int.__sub__)
    add_shuffle(f"v_subrev_u32_dpp v8, v2, v4 {control} bound_ctrl:0", pattern, then=int.__rsub__)
for swizzle, lane_of in SWIZZLES.items():
    add_shuffle(f"ds_swizzle_b32 v8, v2 offset:swizzle({swizzle})", lambda _, lane, f=lane_of: f(lane))
add_shuffle("ds_bpermute_b32 v8, v4, v2 offset:8", lambda old, lane: (old.get(4, lane) + 8) // 4 % 64)
add_shuffle("ds_bpermute_b32 v2, v4, v2", lambda old, lane: old.get(4, lane) // 4 % 64, destination=2)


add_each = CASES.add_each


def sent_to(old, lane):
    return ([0] + [old.get(2, other) for other in old.active() if old.get(4, other) // 4 % 64 == lane])[-1]


def swap(old, new):
    for lane in old.active():
        new.v[2][lane], new.v[8][lane] = old.v[8][lane], old.v[2][lane]


add_each("ds_permute_b32 v8, v4, v2", sent_to)
add_each(
    "v_mbcnt_lo_u32_b32 v8, s10, v2; v_mbcnt_hi_u32_b32 v8, s11, v8",
    lambda old, lane: (old.scalar(10) % 2**lane).bit_count() + old.get(2, lane),
)
add_each(
    "v_accvgpr_write_b32 a9, v2; v_accvgpr_mov_b32 a255, a9; v_accvgpr_read_b32 v8, a255",
    lambda old, lane: old.get(2, lane),
)
INDEXED = "s_set_gpr_idx_on 3, gpr_idx({}); v_mov_b32 v8, v2; s_set_gpr_idx_off"
add_each(INDEXED.format("SRC0"), lambda old, lane: old.get(5, lane))
add_each(INDEXED.format("DST"), lambda old, lane: old.get(2, lane), destination=11)
CASES.add("v_swap_b32 v8, v2", swap)
CASES.add("v_readlane_b32 s14, v2, s10", lambda old, new: new.set_scalar(14, old.get(2, old.s[10] % 64), 32))
CASES.add("v_readfirstlane_b32 s14, v2", lambda old, new: new.set_scalar(14, old.get(2, old.active()[0]), 32))
CASES.add("v_writelane_b32 v8, s10, 37", lambda old, new: new.put(8, 37, old.s[10]))


def test_exchanges_between_lanes_follow_their_models(machine):
    assert CASES.failures(machine) == {}
