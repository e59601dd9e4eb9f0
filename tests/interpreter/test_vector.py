"""Vector arithmetic and its modifiers against their models."""

import math
import operator
import struct

from interpreter.registers import (
    EXEC,
    A,
    B,
    C,
    Cases,
    D,
    clamp,
    decode,
    encode,
    fused,
    rounded,
    signed,
    width_of,
)

CASES = Cases()
add = CASES.add_arithmetic


def same(kind, sources):
    return " ".join([kind] * (sources + 1))


def limits(kind):
    width = width_of(kind)
    return (-(1 << width - 1), (1 << width - 1) - 1) if kind[0] == "i" else (0, (1 << width) - 1)


def parts(word, kind):
    return [decode(kind, word >> shift) for shift in range(0, 32, width_of(kind))]


def joined(values, kind):
    return sum(encode(kind, value) << i * width_of(kind) for i, value in enumerate(values))


def add_order(t):
    half = 0 if t[1:] == "16" else None
    add(f"v_min_{t}", same(t, 2), min)
    add(f"v_max_{t}", same(t, 2), max)
    add(f"v_min3_{t}", same(t, 3), min, half=half)
    add(f"v_max3_{t}", same(t, 3), max, half=half)
    add(f"v_med3_{t}", same(t, 3), lambda *three: sorted(three)[1], half=half)


def add_sums(t):
    half = 0 if t == "i16" else None
    functions = {"add": operator.add, "sub": operator.sub} | (
        {"subrev": lambda a, b: b - a} if t[0] == "u" else {}
    )
    for name, function in functions.items():
        add(f"v_{name}_{t}", same(t, 2), function, half=half)
        add(
            f"v_{name}_{t}",
            same(t, 2),
            lambda a, b, f=function: clamp(f(a, b), *limits(t)),
            "clamp",
            half=half,
        )


def add_comparisons(t):
    tests = {name: getattr(operator, name) for name in ["lt", "le", "gt", "ge", "eq"]} | {
        "f": lambda a, b: False
    }
    if t[0] == "f":
        tests |= {"lg": lambda a, b: a < b or a > b, "u": lambda a, b: math.isnan(a) or math.isnan(b)}
        opposites = {name: {"f": "tru", "u": "o"}.get(name, f"n{name}") for name in tests}
    else:
        opposites = {"eq": "ne", "f": "t"}
    tests |= {other: lambda a, b, f=tests[name]: not f(a, b) for name, other in opposites.items()}
    for name, test in tests.items():
        add(f"v_cmp_{name}_{t}", f"- {t} {t}", lambda a, b, f=test: (0, f(a, b)), flags="o", values=SPECIAL)


def class_of(kind, bits):
    value, quiet = decode(kind, bits), bits >> {"f16": 9, "f32": 22, "f64": 51}[kind] & 1
    normal = abs(value) >= {"f16": 2**-14, "f32": 2**-126, "f64": 2**-1022}[kind]
    rank = (value != 0) + normal + math.isinf(value)
    return quiet if math.isnan(value) else 5 - rank if math.copysign(1, value) < 0 else 6 + rank


def add_reals(t):
    n, half = width_of(t), 0 if t == "f16" else None
    add(f"v_add_{t}", same(t, 2), operator.add)
    add(f"v_mul_{t}", same(t, 2), operator.mul)
    add(f"v_fma_{t}", same(t, 3), fused, half=half)
    for name, function in {
        "trunc": math.trunc,
        "floor": math.floor,
        "ceil": math.ceil,
        "rndne": round,
    }.items():
        add(f"v_{name}_{t}", same(t, 1), lambda a, f=function: math.copysign(f(a), a))
    add(f"v_fract_{t}", same(t, 1), lambda a: min(a - math.floor(a), decode(t, encode(t, 1) - 1)))
    add(f"v_frexp_mant_{t}", same(t, 1), lambda a: math.frexp(a)[0])
    add(f"v_frexp_exp_i{min(n, 32)}_{t}", f"i{min(n, 32)} {t}", lambda a: math.frexp(a)[1], values=SPECIAL)
    add(f"v_ldexp_{t}", same(t, 1), lambda a: a / 2**15, ", -15")
    add(f"v_rcp_{t}", same(t, 1), lambda a: 1 / a)
    add(f"v_cmp_class_{t}", f"- u{n} u32", lambda a, b: (0, b >> class_of(t, a) & 1), flags="o")
    add(f"v_add_{t}", same(t, 2), lambda a, b: clamp(a + b, 0.0, 1.0), "clamp")
    add(f"v_add_{t}", same(t, 2), operator.add, "mul:2")
    source = "v[2:3]" if n == 64 else "v2"
    start = f"v_mul_{t}_e64 {'v[8:9]' if n == 64 else 'v8'}"
    add("", same(t, 1), lambda a: -abs(a) * -4, text=f"{start}, -|{source}|, neg(4.0)")
    for name, pick in {"min": min, "max": max}.items():

        def order(a, b, pick=pick):
            return pick([x for x in (a, b) if x == x] or [a], key=lambda x: (x, math.copysign(1, x)))

        add(f"v_{name}_{t}", same(t, 2), order, "; s_nop 0", values=SPECIAL)


def add_packed(name, kind, function, count=2):
    """Once plainly, and once with the halves crossed over, negated and clamped."""

    def model(words, selections, negations, limit):
        halves = [
            function(*(parts(word, kind)[high[i]] * (-1 if minus[i] else 1) for i, word in enumerate(words)))
            for high, minus in zip(selections, negations, strict=True)
        ]
        return joined(map(limit, halves), kind)

    kinds, real = " ".join(["u32"] * (count + 1)), kind == "f16"
    plain, crossed, none = ([0] * 3, [1] * 3), ([1, 0, 1][:count], [0, 0, 1][:count]), ([0] * 3, [0] * 3)
    minus = ([1, 0, 0][:count], [0, 1, 0][:count]) if real else none
    clamps = real or name[:3] in ("add", "sub", "mad")
    limit = (lambda x: clamp(x, *((0.0, 1.0) if real else limits(kind)))) if clamps else int
    tail = f"op_sel:{crossed[0]} op_sel_hi:{crossed[1]}" + f" neg_lo:{minus[0]} neg_hi:{minus[1]}" * real
    for more, how in [("", (plain, none, lambda x: x)), (tail + " clamp" * clamps, (crossed, minus, limit))]:
        add_on_halves(f"v_pk_{name}", kinds, lambda *words, how=how: model(words, *how), more, real)


def add_on_halves(name, kinds, function, tail="", real=True, **options):
    """For sources that are whole words, but hold two reals each."""
    add(name, kinds, function, tail, **options)
    text, (model, prepare, *rest) = CASES.models.popitem()
    fill = lambda state: [state.fill(number, "f16") for number in (A, B, C, D)]  # noqa: E731
    CASES.models[text] = (model, fill if real else prepare, *rest)


def add_dot(count, kind):
    t = f"{kind[0]}32"
    dot = lambda a, b, c: sum(map(operator.mul, parts(a, kind), parts(b, kind))) + c  # noqa: E731
    add(f"v_dot{count}_{t}_{kind}", f"{t} u32 u32 {t}", dot)
    add(
        f"v_dot{count}_{t}_{kind}", f"{t} u32 u32 {t}", lambda *three: clamp(dot(*three), *limits(t)), "clamp"
    )
    if t == "i32":
        add(f"v_dot{count}c_{t}_{kind}", "i32 u32 u32", dot, flags="d")


def differences(a, b, kind, masked=False):
    return sum(abs(x - y) for x, y in zip(parts(a, kind), parts(b, kind), strict=True) if y or not masked)


def permuted(a, b, selectors):
    data = struct.pack("II", b, a)
    choices = [*data, *(255 * (data[i] >> 7) for i in (1, 3, 5, 7)), 0]
    return joined([choices[s] if s < 13 else 255 for s in parts(selectors, "u8")], "u8")


def with_carry(value, width=32):
    return value, value >> width & 1


SPECIAL = [0.0, -0.0, 1.0, -1.0, 2.5, 2**-20, math.inf, -math.inf, math.nan]
for kind in ["u16", "i16", "u32", "i32"]:
    add_order(kind)
    add_sums(kind)
for kind in ["u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"]:
    add_comparisons(kind)
for kind in ["f16", "f32", "f64"]:
    add_reals(kind)
for kind in ["f16", "f32"]:
    add_order(kind)
    add(f"v_sub_{kind}", same(kind, 2), operator.sub)
    add(f"v_subrev_{kind}", same(kind, 2), lambda a, b: b - a)
    unfused = lambda a, b, c, t=kind: rounded(t, a * b) + c  # noqa: E731
    options = {"half": 0 if kind == "f16" else None, "values": [1.1, -2.3, 7.7, 0.3]}
    add(f"v_mad_{kind}", same(kind, 3), unfused, **options)
    add(f"v_mac_{kind}", same(kind, 2), unfused, flags="d", **options)
    add(f"v_madak_{kind}", same(kind, 2), lambda a, b, f=unfused: f(a, b, 3), ", 3.0", **options)
    add(f"v_sqrt_{kind}", same(kind, 1), math.sqrt, values=[0.3, 2, 77])
    add(f"v_rsq_{kind}", same(kind, 1), lambda a: a**-0.5, values=[0.25, 2, 77])
    add(f"v_log_{kind}", same(kind, 1), math.log2, values=[0.3, 1, 1.01, 2, 77])
    add(f"v_exp_{kind}", same(kind, 1), lambda a: 2**a, values=[-3.3, 0, 0.5, 9.1, 200])
    add(f"v_sin_{kind}", same(kind, 1), lambda a: math.sin(a * math.tau), values=[-3.3, 0, 0.25, 0.4, 9.1])
    add(f"v_cos_{kind}", same(kind, 1), lambda a: math.cos(a * math.tau), values=[-3.3, 0, 0.5, 0.4, 9.1])
for kind in ["u16", "i16"]:
    add(f"v_mad_{kind}", same(kind, 3), lambda a, b, c: a * b + c, half=0)
    add(f"v_mad_legacy_{kind}", same(kind, 3), lambda a, b, c: a * b + c)
    add(f"v_mad_{kind[0]}32_{kind}", f"u32 {kind} {kind} u32", lambda a, b, c: a * b + c)
    for operation, function in {"add": operator.add, "sub": operator.sub, "min": min, "max": max}.items():
        add_packed(f"{operation}_{kind}", kind, function)
    add_packed(f"mad_{kind}", kind, lambda a, b, c: a * b + c, 3)
for operation, function in {"add": operator.add, "mul": operator.mul, "min": min, "max": max}.items():
    add_packed(f"{operation}_f16", "f16", function)
add_packed("fma_f16", "f16", fused, 3)
add_packed("mul_lo_u16", "u16", operator.mul)
add_packed("lshlrev_b16", "u16", lambda a, b: b << a % 16)
add_packed("lshrrev_b16", "u16", lambda a, b: b >> a % 16)
add_packed("ashrrev_i16", "i16", lambda a, b: b >> a % 16)
for kind in ["u16", "i16", "u8", "i8", "u4", "i4"]:
    add_dot(32 // width_of(kind), kind)
for size in [16, 32, 64]:
    add(f"v_lshlrev_b{size}", f"u{size} u32 u{size}", lambda a, b, n=size: b << a % n)
    add(f"v_lshrrev_b{size}", f"u{size} u32 u{size}", lambda a, b, n=size: b >> a % n)
    add(f"v_ashrrev_i{size}", f"i{size} u32 i{size}", lambda a, b, n=size: b >> a % n)
for to, source in map(str.split, ["i32 f32", "u32 f32", "i32 f64", "u32 f64", "i16 f16", "u16 f16"]):
    whole = lambda a, t=to: 0 if math.isnan(a) else int(clamp(a, *limits(t)))  # noqa: E731
    add(
        f"v_cvt_{to}_{source}", f"{to} {source}", whole, values=[*SPECIAL, -2.7, 3e9, -3e9, 4e4, 2**31, 2**32]
    )
    add(f"v_cvt_{source}_{to}", f"{source} {to}", float)
for to, source in map(str.split, ["f16 f32", "f32 f16", "f32 f64", "f64 f32"]):
    add(
        f"v_cvt_{to}_{source}",
        f"{to} {source}",
        float,
        values=[*SPECIAL, 65519, 65520, 0.1, 2**-25, 3e-8, 2049],
    )

WORDS = {
    "v_add3_u32": lambda a, b, c: a + b + c,
    "v_xad_u32": lambda a, b, c: (a ^ b) + c,
    "v_lshl_add_u32": lambda a, b, c: (a << b % 32) + c,
    "v_add_lshl_u32": lambda a, b, c: a + b << c % 32,
    "v_lshl_or_b32": lambda a, b, c: a << b % 32 | c,
    "v_and_or_b32": lambda a, b, c: a & b | c,
    "v_xnor_b32": lambda a, b: ~(a ^ b),
    "v_mul_hi_u32": lambda a, b: a * b >> 32,
    "v_mul_hi_i32": lambda a, b: signed(a, 32) * signed(b, 32) >> 32,
    "v_mul_hi_u32_u24": lambda a, b: a % 2**24 * (b % 2**24) >> 32,
    "v_mul_hi_i32_i24": lambda a, b: signed(a, 24) * signed(b, 24) >> 32,
    "v_mad_u32_u24": lambda a, b, c: a % 2**24 * (b % 2**24) + c,
    "v_mad_i32_i24": lambda a, b, c: signed(a, 24) * signed(b, 24) + c,
    "v_bfe_u32": lambda a, b, c: (a >> b % 32) % (1 << c % 32),
    "v_bfe_i32": lambda a, b, c: signed(signed(a, 32) >> b % 32, c % 32) if c % 32 else 0,
    "v_bfm_b32": lambda a, b: (1 << a % 32) - 1 << b % 32,
    "v_alignbit_b32": lambda a, b, c: (a << 32 | b) >> c % 32,
    "v_alignbyte_b32": lambda a, b, c: (a << 32 | b) >> c % 4 * 8,
    "v_bfrev_b32": lambda a: int(f"{a:032b}"[::-1], 2),
    "v_bcnt_u32_b32": lambda a, b: a.bit_count() + b,
    "v_ffbl_b32": lambda a: (a & -a).bit_length() - 1,
    "v_ffbh_u32": lambda a: 32 - a.bit_length() if a else -1,
    "v_ffbh_i32": lambda a: 32 - min(a, 2**32 - 1 - a).bit_length() if 0 < a < 2**32 - 1 else -1,
    "v_sad_u8": lambda a, b, c: differences(a, b, "u8") + c,
    "v_sad_hi_u8": lambda a, b, c: (differences(a, b, "u8") << 16) + c,
    "v_sad_u16": lambda a, b, c: differences(a, b, "u16") + c,
    "v_sad_u32": lambda a, b, c: abs(a - b) + c,
    "v_msad_u8": lambda a, b, c: differences(a, b, "u8", True) + c,
    "v_lerp_u8": lambda a, b, c: joined(
        [x + y + z % 2 >> 1 for x, y, z in zip(*(parts(w, "u8") for w in (a, b, c)), strict=True)], "u8"
    ),
    "v_cvt_pk_u16_u32": lambda a, b: joined([min(a, 65535), min(b, 65535)], "u16"),
    "v_cvt_pk_i16_i32": lambda a, b: joined([clamp(signed(x, 32), *limits("i16")) for x in (a, b)], "i16"),
    "v_sat_pk_u8_i16": lambda a: joined([clamp(x, 0, 255) for x in parts(a, "i16")], "u8"),
}
for opcode, function in WORDS.items():
    add(opcode, same("u32", function.__code__.co_argcount), function)
PERMUTE = "v_and_b32 v1, 0x0f0f0f8f, v6; v_perm_b32 v8, v2, v4, v1"
add("", same("u32", 3), lambda a, b, c: permuted(a, b, c & 0x0F0F0F8F), text=PERMUTE)
add(
    "v_qsad_pk_u16_u8",
    "u64 u64 u32 u64",
    lambda a, b, c: joined([differences(a >> 8 * i, b, "u8") + (c >> 16 * i) for i in range(4)], "u16"),
)

add("v_add_co_u32", same("u32", 2), lambda a, b: with_carry(a + b), flags="o")
add("v_sub_co_u32", same("u32", 2), lambda a, b: with_carry(a - b), flags="o")
add("v_subrev_co_u32", same("u32", 2), lambda a, b: with_carry(b - a), flags="o")
add("v_addc_co_u32", same("u32", 2), lambda a, b, carry: with_carry(a + b + carry), flags="oi")
add("v_subb_co_u32", same("u32", 2), lambda a, b, carry: with_carry(a - b - carry), flags="oi")
add("v_subbrev_co_u32", same("u32", 2), lambda a, b, carry: with_carry(b - a - carry), flags="oi")
add("v_mad_u64_u32", "u64 u32 u32 u64", lambda a, b, c: with_carry(a * b + c, 64), flags="o")
add("v_mad_i64_i32", "i64 i32 i32 i64", lambda a, b, c: with_carry(a * b + c, 64), flags="o")
add("v_cndmask_b32", same("u32", 2), lambda a, b, flag: b if flag else a, flags="i")
add("v_mad_u32_u24", same("u32", 3), lambda a, b, c: min(a % 2**24 * (b % 2**24) + c, 2**32 - 1), "clamp")
add(
    "v_mul_i32_i24",
    same("i32", 2),
    lambda a, b: clamp(signed(a, 24) * signed(b, 24), *limits("i32")),
    "clamp",
)
add("v_fmac_f32", same("f32", 2), fused, flags="d")
add("v_fmac_f64", same("f64", 2), fused, flags="d")
add("v_mul_legacy_f32", same("f32", 2), lambda a, b: a * b if a and b else 0.0, values=[0.0, 2.0, math.inf])
add("v_cvt_f32_ubyte2", "f32 u32", lambda a: a >> 16 & 255)
add("v_cvt_off_f32_i4", "f32 u32", lambda a: signed(a, 4) / 16)
add("v_cvt_flr_i32_f32", "i32 f32", math.floor)
add("v_cvt_rpi_i32_f32", "i32 f32", lambda a: math.floor(a + 0.5))
add(
    "v_cvt_pknorm_i16_f32",
    "u32 f32 f32",
    lambda *two: joined([round(clamp(x, -1, 1) * 32767) for x in two], "i16"),
)
add(
    "v_cvt_pkrtz_f16_f32",
    "u32 f32 f32",
    lambda *two: joined([math.copysign(min(abs(x) // 2 * 2, 65504), x) for x in two], "f16"),
    values=[2051, -2051.9, 1e9],
)
add("", "f64", lambda: 3.0, text="v_floor_f64 v[8:9], 0x40080000")

# Modifiers.
add("v_mad_u16", "u16 u32 u16 u32", lambda a, b, c: (a >> 16) * b + (c >> 16), "op_sel:[1,0,1,1]", half=1)
add("v_pack_b32_f16", same("u32", 2), lambda a, b: a >> 16 | b << 16, "op_sel:[1,0,0]")
add("v_add_f32", same("f32", 2), lambda a, b: (a + b) / 2, "div:2", mode=0xC0, ieee=False)
SDWA = "dst_sel:{} dst_unused:UNUSED_{} src0_sel:{} src1_sel:{}"
add(
    "v_add_u32_sdwa",
    same("u32", 2),
    lambda a, b: ((a >> 24) + b % 2**16) % 256 << 8,
    SDWA.format("BYTE_1", "PAD", "BYTE_3", "WORD_0"),
)
add(
    "v_sub_u32_sdwa",
    same("u32", 2),
    lambda a, b: signed(a - (b >> 16), 8) << 16,
    SDWA.format("BYTE_2", "SEXT", "DWORD", "WORD_1"),
)
add(
    "v_add_u16_sdwa",
    "u16 u32 u32",
    lambda a, b: (a >> 16) + b % 256,
    SDWA.format("WORD_1", "PRESERVE", "WORD_1", "BYTE_0"),
    half=1,
)
add("", "i32 u32", lambda a: signed(a >> 8, 8), text="v_mov_b32_sdwa v8, sext(v2) src0_sel:BYTE_1")
add_on_halves("", "f32 u32", lambda a: -parts(a, "f16")[1], text="v_cvt_f32_f16_sdwa v8, -v2 src0_sel:WORD_1")
add(
    "v_cmp_lt_u16_sdwa",
    "- u32 u32",
    lambda a, b: (0, a % 256 < b >> 24),
    "src0_sel:BYTE_0 src1_sel:BYTE_3",
    flags="o",
)

MIXED = "op_sel:[1,0,0] op_sel_hi:[1,1,0]"
mixed = lambda a, b, c: rounded("f32", fused(parts(a, "f16")[1], parts(b, "f16")[0], c))  # noqa: E731
add_on_halves("v_fma_mix_f32", "f32 u32 u32 f32", mixed, MIXED)
add_on_halves("v_fma_mixlo_f16", "f16 u32 u32 f32", mixed, MIXED, half=0)
add_on_halves("v_fma_mixhi_f16", "f16 u32 u32 f32", mixed, MIXED, half=1)
dot_of_halves = lambda a, b, c: sum(map(operator.mul, parts(a, "f16"), parts(b, "f16"))) + c  # noqa: E731
add_on_halves("v_dot2_f32_f16", "f32 u32 u32 f32", dot_of_halves)
add_on_halves("v_dot2c_f32_f16", "f32 u32 u32", dot_of_halves, flags="d")
add_on_halves(
    "v_pk_fmac_f16",
    same("u32", 2),
    lambda *words: joined(map(fused, *(parts(w, "f16") for w in words)), "f16"),
    flags="d",
)
add(
    "", "u64", lambda d: d >> 32 | d << 32, text="v_pk_mov_b32 v[8:9], v[8:9], v[8:9] op_sel:[1,0]", flags="d"
)

# The mode, as the descriptor and s_setreg set it: for floats only, toward zero or flushing denormals.
TINY = [2**-140, 2**-141]
add("v_add_f32_e64", same("f32", 2), lambda a, b: 0.0, values=TINY, mode=0xC0)
add("v_add_f64", same("f64", 2), operator.add, "; s_nop 1", values=[5e-324], mode=0xC0)
add(
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; v_add_f32",
    same("f32", 2),
    operator.add,
    values=TINY,
    mode=0xC0,
)
add(
    "v_cvt_f32_u32_e64",
    "f32 u32",
    lambda a: a >> max(a.bit_length() - 24, 0) << max(a.bit_length() - 24, 0),
    mode=0xF3,
)
add("v_cvt_f16_f32_e64", "f16 f32", lambda a: math.ceil(a / 2) * 2, values=[2048.5, -2051.5], mode=0xF4)


add("v_cvt_f64_f32_e64", "f64 f32", lambda a: 0.0, values=TINY, mode=0xC0)
add("v_cvt_f32_f64_e64", "f32 f64", lambda a: 0.0, values=TINY, mode=0xC0)
add("", "f32", lambda: 0.0, text="v_dot2_f32_f16 v8, 1, 1.0, 0")
for power in [-2200, -2090, -1074, -1023, 1024, 2050, 2200]:
    scale = lambda a, n=power: a * math.inf if math.frexp(a)[1] + n > 1024 else math.ldexp(a, n)  # noqa: E731
    add(
        f"s_mov_b32 s20, {power}; v_ldexp_f64",
        same("f64", 1),
        scale,
        ", s20",
        values=[5e-324, -1.5, 2.75, 1.7e308],
    )


def compare_to_exec(old, new):
    lanes = sum(1 << lane for lane in old.active() if old.get(A, lane) < old.get(B, lane))
    new.set_scalar(14, lanes, 64)
    new.set_scalar(EXEC, lanes, 64)


CASES.add("v_cmpx_lt_u32 s[14:15], v2, v4", compare_to_exec)
# To an integer, a constant such as 1.0 is the bits of a float, though older releases print a half's.
add("", "u16 u16", lambda a: a, text="v_add_u16 v8, 1.0, v2")


def test_vector_instructions_follow_their_models(machine):
    assert CASES.failures(machine) == {}
