"""What gfx942 and RDNA add to gfx90a's instructions, or do differently, against their models."""

import math
import operator

import pytest
from interpreter.machine import GFX942, GFX1030, GFX1030_WAVE64, GFX1100, GFX1100_WAVE64, GFX1151
from interpreter.registers import EXEC, LANES, SCC, Cases, clamp, decode, encode, fused, signed, width_of

RDNA = [GFX1030, GFX1030_WAVE64, GFX1100, GFX1100_WAVE64]
ALL_CASES = {target: Cases(target) for target in [GFX942, *RDNA, GFX1151]}
WORDS, FLOATS = "u32 u32 u32 u32", "f32 f32 f32 f32"


def parts(word, kind):
    return [decode(kind, word >> shift) for shift in range(0, 32, width_of(kind))]


def word_at(state, place):
    return int.from_bytes(state.data[place : place + 4], "little")


def fill_pairs(kind):
    def prepare(state):
        for number in (2, 4, 6, 8):
            state.v[number] = [
                sum(encode(kind, state.rng.randint(-9, 9)) << n for n in (0, 16)) for _ in LANES
            ]

    return prepare


def add_cdna3(cases):
    add = cases.add_arithmetic
    add("v_mov_b64", "u64 u64", int)
    add("v_lshl_add_u64", "u64 u64 u32 u64", lambda a, b, c: (a << (b % 8 if b % 8 < 5 else 0)) + c)
    add("v_fmaak_f32", "f32 f32 f32", lambda a, b: fused(a, b, 3), ", 3.0")
    add("", "f32 f32 f32", lambda a, b: fused(a, 3, b), text="v_fmamk_f32 v8, v2, 3.0, v4")
    values = [0.0, -1e-9, 0.001, 3e-5, 1.0625, 1.1875, -2.3, 240, 247, 249, 6e4, 7e4, math.inf, math.nan]
    for t in ("fp8", "bf8"):
        add(f"v_cvt_f32_{t}_sdwa", "f32 u32", lambda a, t=t: decode(t, a >> 16), "src0_sel:BYTE_2")
        pair = lambda a, t=t: sum(encode("f32", decode(t, a >> 8 * i)) << 32 * i for i in (0, 1))  # noqa: E731
        add(f"v_cvt_pk_f32_{t}", "u64 u32", pair)
        bytes_of = lambda a, b, t=t: encode(t, a) | encode(t, b) << 8  # noqa: E731
        add(f"v_cvt_pk_{t}_f32", "u16 f32 f32", bytes_of, "op_sel:[0,0,1]", half=1, values=values)
    # A quarter of the way from 1 to 1.125.
    at_random = lambda _, b, d: d & ~0xFF0000 | encode("fp8", 1.125 if b >> 30 == 3 else 1) << 16  # noqa: E731
    add("v_cvt_sr_fp8_f32", "u32 f32 u32", at_random, "op_sel:[0,0,0,1]", flags="d", values=[1.03125])
    cases.add_each(
        "v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v2; ds_pk_add_bf16 v1, v4; ds_read_b32 v8, v1",
        lambda old, n: sum(
            encode("bf16", decode("bf16", old.get(2, n) >> i) + decode("bf16", old.get(4, n) >> i)) << i
            for i in (0, 16)
        ),
        prepare=fill_pairs("bf16"),
    )
    cases.add_each(
        """v_lshlrev_b32 v1, 2, v0; s_mov_b32 m0, 8; global_load_lds_dword v1, s[4:5] sc1 nt
            ds_read_b32 v8, v1 offset:8""",
        lambda old, n: word_at(old, 4 * n),
    )


def add_masks(cases):
    """A wave of 32 leaves the register after a mask alone, and takes no notice of it."""
    add, size = cases.add_arithmetic, cases.target.wave_size
    add("v_add_co_u32", "u32 u32 u32", lambda a, b: (a + b, a + b >> 32), flags="o")
    add("v_sub_co_ci_u32", "u32 u32 u32", lambda a, b, c: (a - b - c, a - b - c < 0), flags="oi")
    sum_of = f"v_add_co_u32 v8, {cases.mask(14)}, v2, v4; v_add_co_ci_u32 v9, {{}}, v3, v5, {cases.mask(14)}"
    for last, width in [(cases.mask(14), 64), ("null", 32)]:
        with_carry = lambda a, b, n=width: (a + b, a % 2**n + b % 2**n >> n)  # noqa: E731
        add("", "u64 u64 u64", with_carry, text=sum_of.format(last), flags="o")
    add("v_cmp_ge_i32", "- i32 i32", lambda a, b: (0, a >= b), flags="o")
    add("v_cndmask_b32", "u32 u32 u32", lambda a, b, flag: b if flag else a, flags="i")
    add("", "u64 u32 u32", operator.mul, text="v_mad_u64_u32 v[8:9], null, v2, v4, 0")
    add("", "u32 u32", int, text="v_add_nc_u32 v8, null, v2")

    def narrow(old, new):
        new.set_scalar(EXEC, sum(1 << n for n in old.active() if old.get(2, n) < old.get(4, n)), size)

    def save(old, new):
        new.s[14], new.s[EXEC] = old.s[EXEC], old.s[10] & ~old.s[EXEC]
        new.s[SCC] = int(new.s[EXEC] != 0)

    cases.add("v_cmpx_lt_u32_e32 v2, v4", narrow)
    cases.add("v_cmpx_lt_u32_e64 v2, v4", narrow)
    cases.add("s_andn2_saveexec_b32 s14, s10", save)
    cases.add_each(
        "s_mov_b32 vcc_lo, 0; s_mov_b32 vcc_hi, 1; v_mov_b32 v8, 0; s_cbranch_vccz 1; v_mov_b32 v8, 1",
        lambda *_: size == 64,
    )


def add_exchanges(cases):
    def add(text, source_of, reads_inactive=False, zeros=True):
        def value(old, lane):
            source = source_of(old, lane)
            return (
                old.get(2, source)
                if reads_inactive or source in old.active()
                else old.get(8, lane) * (not zeros)
            )

        cases.add_each(text, value)

    def selected(old, lane):
        return lane & 48 | old.scalar(10) >> lane % 16 * 4 & 15

    order = [7, 7, 0, 1, 5, 3, 2, 2]
    add(f"v_mov_b32 v8, v2 dpp8:{order}", lambda _, n: n & 56 | order[n % 8])
    add(f"v_mov_b32 v60, 0; v_or_b32 v8, v2, v60 dpp8:{order} fi:1", lambda _, n: n & 56 | order[n % 8], True)
    add("v_mov_b32 v8, v2 row_xmask:11", lambda _, n: n ^ 11, zeros=False)
    add("v_mov_b32 v8, v2 row_share:3 fi:1", lambda _, n: n & 48 | 3, True)
    add("v_permlane16_b32 v8, v2, s10, s11", selected, zeros=False)
    add("v_permlane16_b32 v8, v2, s10, s11 op_sel:[0,1]", selected)
    add("v_permlanex16_b32 v8, v2, s10, s11 op_sel:[1,0]", lambda old, n: selected(old, n) ^ 16, True)
    add("ds_bpermute_b32 v8, v4, v2", lambda old, n: n & 32 | old.get(4, n) // 4 % 32)
    cases.add_each("s_mov_b32 m0, 3; v_movrels_b32 v8, v2", lambda old, n: old.get(5, n))
    cases.add_each("s_mov_b32 m0, 3; v_movreld_b32 v8, s10", lambda old, _: old.s[10], 11)
    cases.add_each("s_mov_b32 m0, 0x20001; v_movrelsd_2_b32 v8, v2", lambda old, n: old.get(3, n), 10)


def add_memory(cases):
    cases.add_each("global_load_dword_addtid v8, s[4:5] offset:8", lambda old, n: word_at(old, 4 * n + 8))
    cases.add_each(
        """s_mov_b32 m0, 8; ds_write_addtid_b32 v2 offset:4; v_lshlrev_b32 v1, 2, v0
            ds_read_b32 v8, v1 offset:12""",
        lambda old, n: old.get(2, n),
    )
    cases.add_each(
        "v_mov_b32 v1, 0; global_load_short_d16_hi v8, v1, s[4:5]",
        lambda old, n: old.get(8, n) % 2**16 | word_at(old, 0) << 16,
    )
    cases.add_each(
        """v_lshlrev_b32 v1, 2, v0; global_atomic_csub v60, v1, v2, s[4:5] glc
            global_atomic_swap v8, v1, v60, s[4:5] glc""",
        lambda old, n: max(word_at(old, 4 * n) - old.get(2, n), 0),
    )
    cases.add_each(
        f"""s_movk_i32 s20, {16 * cases.target.wave_size}; buffer_store_dword v2, off, s[0:3], s20
            s_mov_b32 s20, 16; scratch_load_dword v8, off, s20""",
        lambda old, n: old.get(2, n),
    )


def add_rdna2(cases):
    add = cases.add_arithmetic
    add("v_add_f16", "f16 f16 f16", operator.add, half=0)
    add("v_fmac_f16", "f16 f16 f16", fused, flags="d", half=0)
    add("v_mul_lo_u16", "u16 u16 u16", operator.mul, half=0)
    add("v_add_nc_u16", "u16 u32 u16", lambda a, b: (a >> 16) + b, "op_sel:[1,0,1]", half=1)
    add("v_xor3_b32", WORDS, lambda a, b, c: a ^ b ^ c)
    add("v_fma_legacy_f32", FLOATS, lambda a, b, c: a * b + c if a and b else c, values=[0.0, 2.0, math.inf])
    add("s_denorm_mode 12; v_add_f32", "f32 f32 f32", lambda *_: 0.0, values=[2**-140])
    add("s_round_mode 1; v_add_f32", "f32 f32", lambda _: 2**24 + 2, ", 0.5", values=[2**24])
    cases.add_each(
        "v_pk_add_u16 v8, 0x30002, v2",
        lambda old, n: (old.get(2, n) + 2) % 2**16 | (old.get(2, n) >> 16) + 3 << 16,
    )


def add_rdna3(cases):
    add = cases.add_arithmetic

    def add_half(text, value_of, high, kind="f16"):
        def word(old, n):
            halves = [parts(old.get(number, n), kind) for number in (2, 4, 6, 8)]
            return old.get(8, n) & 0xFFFF0000 >> 16 * high | encode(kind, value_of(*halves)) << 16 * high

        cases.add_each(text, word, prepare=fill_pairs(kind))

    for form in ("e32", "e64"):
        add_half(f"v_sub_f16_{form} v8.h, v2.l, v4.h", lambda a, b, *_: a[0] - b[1], True)
        add_half(f"v_fmac_f16_{form} v8.h, v2.h, v4.l", lambda a, b, _, d: a[1] * b[0] + d[1], True)
        add_half(f"v_mov_b16_{form} v8.l, v2.h", lambda a, *_: a[1], False)
        cases.add_each(
            f"v_mov_b32 v200, v2; v_add_nc_u32_{form} v201, v200, v200; v_mov_b32 v8, v201",
            lambda old, n: 2 * old.get(2, n),
        )
    add_half("v_xor_b16 v8.h, v2.h, v4.l", lambda a, b, *_: a[1] ^ b[0], True, "u16")
    add_half("v_dot2_f16_f16 v8.h, v2, v4, v6.h", lambda a, b, c, _: a[0] * b[0] + a[1] * b[1] + c[1], True)
    add_half(
        "v_dot2_bf16_bf16 v8.l, v2, v4, v6.l",
        lambda a, b, c, _: a[0] * b[0] + a[1] * b[1] + c[0],
        False,
        "bf16",
    )
    add_half("v_mov_b32 v1, v2; v_swap_b16 v8.h, v1.l", lambda a, *_: a[0], True)
    cases.add_each("v_cvt_i32_i16 v8, v2.h", lambda old, n: signed(old.get(2, n) >> 16, 16))
    cases.add_each(
        "v_mov_b32 v8, 0; v_dot2acc_f32_f16 v8, 2.0, v2",
        lambda old, n: encode("f32", 2 * sum(parts(old.get(2, n), "f16"))),
        prepare=fill_pairs("f16"),
    )
    add("v_maxmin_f32", FLOATS, lambda a, b, c: min(max(a, b), c))
    add("v_minmax_i32", "i32 i32 i32 i32", lambda a, b, c: max(min(a, b), c))
    add("v_cvt_pk_i16_f32", "u32 f32 f32", lambda a, b: int(a) % 2**16 | int(b) << 16)
    add("v_clz_i32_u32", "u32 u32", lambda a: 32 - a.bit_length() if a else -1)
    dot = lambda a, b, c, s, t: sum(map(operator.mul, parts(a, s), parts(b, t))) + c  # noqa: E731
    add("v_dot4_i32_iu8", "i32 u32 u32 i32", lambda *x: dot(*x, "u8", "i8"), "neg_lo:[0,1,0]")
    add(
        "v_dot8_i32_iu4",
        "i32 u32 u32 i32",
        lambda *x: clamp(dot(*x, "i4", "u4"), -(2**31), 2**31 - 1),
        "neg_lo:[1,0,0] clamp",
    )
    cases.add_each(
        "v_add3_u32_e64_dpp v8, v2, v4, 1 row_xmask:1 fi:1",
        lambda old, n: old.get(2, n ^ 1) + old.get(4, n) + 1,
    )
    wide = cases.target.wave_size == 64
    cases.add_each("v_permlane64_b32 v8, v2", lambda old, n: old.get(2, n ^ 32) if wide else old.get(8, n))
    cases.add_each(
        "v_lshlrev_b32 v1, 2, v0; ds_store_b32 v1, v2; ds_cmpstore_b32 v1, v4, v2; ds_load_b32 v8, v1",
        lambda old, n: old.get(4, n),
    )


def swap_and_add(old, new):
    for n in old.active():
        new.put(8, n, old.get(3, n))
        new.put(3, n, old.get(8, n) + old.get(5, n))


def add_scalar_float(text, kinds, function):
    result, *sources = kinds.split()

    def prepare(state):
        for number, kind in zip((10, 11, 14), sources, strict=False):
            state.s[number] = (
                encode(kind, state.rng.choice([-2.5, 1.0, 7.25])) | (kind == "f16") * 0x4500 << 16
            )

    def model(old, new):
        value = function(
            *(decode(kind, old.s[number]) for number, kind in zip((10, 11, 14), sources, strict=False))
        )
        new.s[SCC if result == "-" else 14] = int(value) if result == "-" else encode(result, value)

    ALL_CASES[GFX1151].add(text, model, prepare, rounds=4)


add_cdna3(ALL_CASES[GFX942])
for each in RDNA:
    add_masks(ALL_CASES[each])
    add_exchanges(ALL_CASES[each])
    add_memory(ALL_CASES[each])
    (add_rdna2 if each.name == "gfx1030" else add_rdna3)(ALL_CASES[each])
ALL_CASES[GFX1100].add("v_dual_mov_b32 v8, v3 :: v_dual_add_nc_u32 v3, v8, v5", swap_and_add)
add_scalar_float("s_sub_f32 s14, s10, s11", "f32 f32 f32", operator.sub)
add_scalar_float("s_mul_f16 s14, s10, s11", "f16 f16 f16", operator.mul)
add_scalar_float("s_fmac_f32 s14, s10, s11", FLOATS, fused)
add_scalar_float("s_fmac_f16 s14, s10, s11", "f16 f16 f16 f16", fused)
add_scalar_float("s_fmamk_f32 s14, s10, 3.0, s11", "f32 f32 f32", lambda a, b: a * 3 + b)
add_scalar_float("s_cvt_i32_f32 s14, s10", "i32 f32", int)
add_scalar_float("s_cvt_hi_f32_f16 s14, s10", "f32 f16", lambda _: 5.0)
add_scalar_float("s_cmp_nge_f32 s10, s11", "- f32 f32", operator.lt)
add_scalar_float("s_cmp_eq_f16 s10, 1.0", "- f16", lambda a: a == 1)


@pytest.mark.parametrize("target", ALL_CASES, ids=str)
def test_instructions_follow_their_models(machine, target):
    assert ALL_CASES[target].failures(machine) == {}
