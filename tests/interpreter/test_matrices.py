"""Matrix products against their models. The elements are small whole numbers, so that no rounding shows."""

import itertools
import re

import pytest
from interpreter.machine import GFX90A, GFX942, GFX1100, GFX1100_WAVE64
from interpreter.registers import LANES, Cases, decode, encode, width_of

ALL_CASES = {target: Cases(target) for target in (GFX90A, GFX942, GFX1100, GFX1100_WAVE64)}
A, B, INDICES, SUMS = 2, 10, 9, 18


def registers(first, bits):
    return f"v[{first}:{first + bits // 32 - 1}]" if bits > 32 else f"v{first}"


def item(state, register, lane, kind, index, count):
    width = width_of(kind)
    return decode(kind, state.get(register, lane, f"u{max(count * width, 32)}") >> index * width)


def fill(state, register, kind, count):
    for lane in LANES:
        values = [encode(kind, state.rng.randint(-7, 7)) << i * width_of(kind) for i in range(count)]
        state.put(register, lane, sum(values), f"u{count * width_of(kind)}")


def result_place(kind, size, block, i, j):
    """The register and lane of an element of C and D."""
    if kind == "f64":
        return (0, 16 * i + 4 * block + j) if size == 4 else (i // 4 * 2, i % 4 * 16 + j)
    if size == 32:
        return 16 * block + i // 8 * 4 + i % 4, i // 4 % 2 * 32 + j
    return (4 * block + i % 4, i // 4 * 16 + j) if size == 16 else (i, 4 * block + j)


def add_mfma(target, name, blocks=1, tail="", block_of_a=int, lane_of_b=int, signs=(1, 1), index_set=0):
    pattern = r"v_(\w+?)_(...)_(\d+)x\d+x(\d+)_?(?:\d+b_)?x?([a-z]+\d+)(?:_([a-z]+8))?"
    form, result, size, depth, kind, other_kind = re.match(pattern, name).groups()
    size, depth, other_kind, sparse = int(size), int(depth), other_kind or kind, form == "smfmac"
    per_lane, result_bits = size * depth * blocks // 64, size * size * blocks * width_of(result) // 64
    given = per_lane // 2 if sparse else per_lane

    def lane_of(block, index, k):
        return index + size * (block + blocks * (k // per_lane))

    def element_of_a(state, block, i, k):
        lane = lane_of(block_of_a(block), i, k)
        if not sparse:
            return item(state, A, lane, kind, k % per_lane, given)
        indices, pair = state.get(INDICES, lane) >> index_set * per_lane, k % per_lane // 4 * 2
        return sum(
            item(state, A, lane, kind, n, given) for n in (pair, pair + 1) if indices >> 2 * n & 3 == k % 4
        )

    def prepare(state):
        fill(state, A, kind, given)
        fill(state, B, other_kind, per_lane)
        fill(state, SUMS, result, result_bits // width_of(result))

    def model(old, new):
        for block in range(blocks):
            a = [[element_of_a(old, block, i, k) for k in range(depth)] for i in range(size)]
            b = [
                [
                    item(old, B, lane_of_b(lane_of(block, j, k)), other_kind, k % per_lane, per_lane)
                    for k in range(depth)
                ]
                for j in range(size)
            ]
            for i, j in itertools.product(range(size), repeat=2):
                row, lane = result_place(result, size, block, i, j)
                total = signs[0] * sum(x * y for x, y in zip(a[i], b[j], strict=True))
                new.put(SUMS + row, lane, total + signs[1] * old.get(SUMS + row, lane, result) + 0, result)

    factors = f"{registers(A, given * width_of(kind))}, {registers(B, per_lane * width_of(kind))}"
    sums = registers(SUMS, result_bits)
    text = f"{name} {sums}, {factors}, {f'v{INDICES}' if sparse else sums} {tail}"
    ALL_CASES[target].add(text, model, prepare, rounds=1)


def add_wmma(target, name, kinds, tail="", half=0, sign=1):
    result, groups = name[: name.index("_")], target.wave_size // 16

    def prepare(state):
        for register, kind in zip((A, B), kinds, strict=True):
            fill(state, register, kind, 16)
            for row in range(register, register + width_of(kind) // 2):
                state.v[row] = state.v[row][:16] * 4
        fill(state, SUMS, result, 256 // width_of(result))

    def model(old, new):
        a, b = (
            [[item(old, r, n, kind, k, 16) for k in range(16)] for n in range(16)]
            for r, kind in zip((A, B), kinds, strict=True)
        )
        for i, j in itertools.product(range(16), repeat=2):
            row, lane, shift = SUMS + i // groups, i % groups * 16 + j, 16 * half
            total = sign * sum(x * y for x, y in zip(a[i], b[j], strict=True)) + item(
                old, row, lane, result, half, 1
            )
            others = old.get(row, lane) & ~((1 << width_of(result)) - 1 << shift)
            new.put(row, lane, others | encode(result, total + 0) << shift)

    factors, sums = (registers(r, 16 * width_of(kinds[0])) for r in (A, B)), registers(SUMS, 512 // groups)
    ALL_CASES[target].add(
        f"v_wmma_{name} {sums}, {', '.join(factors)}, {sums} {tail}", model, prepare, rounds=1
    )


SHAPES = [(32, 1, 2), (16, 1, 4), (4, 1, 16), (32, 2, 1), (16, 4, 1)]
for template, unit in {
    "f32_{}f32": 1,
    "f32_{}f16": 4,
    "i32_{}i8": 4,
    "f32_{}bf16": 2,
    "f32_{}bf16_1k": 4,
}.items():
    for side, steps, count in SHAPES:
        add_mfma(GFX90A, "v_mfma_" + template.format(f"{side}x{side}x{steps * unit}"), count)
add_mfma(GFX90A, "v_mfma_f64_16x16x4f64")
add_mfma(GFX90A, "v_mfma_f64_4x4x4f64", 4)
add_mfma(GFX90A, "v_mfma_f32_4x4x1f32", 16, "cbsz:2 abid:1", block_of_a=lambda block: block // 4 * 4 + 1)
add_mfma(GFX90A, "v_mfma_f32_16x16x1f32", 4, "blgp:2", lane_of_b=lambda lane: 32 + lane % 32)
add_mfma(GFX90A, "v_mfma_f32_16x16x1f32", 4, "blgp:6", lane_of_b=lambda lane: 32 + lane % 16)

for shape in [
    "f32_16x16x8_xf32",
    "f32_16x16x16_bf16",
    "i32_32x32x16_i8",
    "f32_16x16x32_fp8_bf8",
    "f32_32x32x16_bf8_fp8",
]:
    add_mfma(GFX942, f"v_mfma_{shape}")
add_mfma(GFX942, "v_mfma_f32_32x32x4_2b_f16", 2)
add_mfma(GFX942, "v_mfma_f32_4x4x4_16b_bf16", 16)
add_mfma(GFX942, "v_mfma_f64_16x16x4_f64", 1, "neg:[0,1,0]", signs=(-1, 1))
add_mfma(GFX942, "v_smfmac_f32_16x16x32_f16", 1, "abid:3", index_set=3)
add_mfma(GFX942, "v_smfmac_f32_32x32x16_bf16", 1, "cbsz:1 abid:3")
add_mfma(GFX942, "v_smfmac_i32_16x16x64_i8", 1, "abid:1", index_set=1)
add_mfma(GFX942, "v_smfmac_f32_32x32x32_fp8_bf8")

for each in (GFX1100, GFX1100_WAVE64):
    add_wmma(each, "f32_16x16x16_f16", ["f16"] * 2)
    add_wmma(each, "f32_16x16x16_bf16", ["bf16"] * 2, "neg_lo:[1,0,0] neg_hi:[1,0,0]", sign=-1)
    add_wmma(each, "f16_16x16x16_f16", ["f16"] * 2, "op_sel:[0,0,1]", half=1)
    add_wmma(each, "bf16_16x16x16_bf16", ["bf16"] * 2)
    add_wmma(each, "i32_16x16x16_iu8", ["i8", "u8"], "neg_lo:[1,0,0]")
    add_wmma(each, "i32_16x16x16_iu4", ["u4", "i4"], "neg_lo:[0,1,0] clamp")


@pytest.mark.parametrize("target", ALL_CASES, ids=str)
def test_matrix_products_follow_their_models(machine, target):
    assert ALL_CASES[target].failures(machine) == {}
