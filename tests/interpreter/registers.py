"""Runs instructions on random registers, and compares every register afterwards with a model in Python.

The models are a second reading of AMD's ISA manual; no hardware has confirmed them.
"""

import copy
import functools
import math
import random
import string
import struct
from fractions import Fraction

from interpreter.machine import GFX90A, assemble

LANES = range(64)
VECTORS, SCALARS = range(2, 50), range(10, 20)
EXEC, SCC = 16, 18  # the scalar registers that carry these in and out
A, B, C, D = 2, 4, 6, 8  # the vector registers of the sources and the result
DATA_SIZE = 2048  # bytes of memory for the instruction, whose address is in s[4:5]
FORMATS = {"f16": "eH", "f32": "fI", "f64": "dQ"}
BYTE_FLOATS = {"fp8": (3, 8), "bf8": (2, 16)}  # the width of the fraction, and the bias


def signed(value, width):
    return (value + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def clamp(value, low, high):
    return max(low, min(value, high))


def width_of(kind):
    return int(kind.lstrip(string.ascii_letters))


def byte_float(kind, bits):
    fraction_width, bias = BYTE_FLOATS[kind]
    exponent, fraction = divmod(bits % 128, 1 << fraction_width)
    magnitude = math.ldexp(
        fraction + (exponent > 0) * 2**fraction_width, max(exponent, 1) - bias - fraction_width
    )
    return math.nan if bits == 128 else -magnitude if bits > 128 else magnitude


@functools.cache
def nearest_byte_float(kind, value):
    """One step beyond the largest stands for the NaN."""
    steps = [byte_float(kind, bits) for bits in range(128)]
    steps.append(2 * steps[-1] - steps[-2])
    bits = min(range(129), key=lambda n: (abs(steps[n] - abs(value)), n % 2)) if math.isfinite(value) else 128
    return bits | (value < 0 < bits) << 7


def decode(kind, bits):
    bits %= 1 << width_of(kind)
    if kind in BYTE_FLOATS:
        return byte_float(kind, bits)
    if kind == "bf16":
        return decode("f32", bits << 16)
    if kind in FORMATS:
        return struct.unpack(FORMATS[kind][0], struct.pack(FORMATS[kind][1], bits))[0]
    return signed(bits, width_of(kind)) if kind[0] == "i" else bits


def encode(kind, value):
    if kind in BYTE_FLOATS:
        return nearest_byte_float(kind, value)
    if kind == "bf16":
        return round(encode("f32", value) / 2**16)
    if kind not in FORMATS:
        return int(value) % (1 << width_of(kind))
    try:
        return struct.unpack(FORMATS[kind][1], struct.pack(FORMATS[kind][0], float(value)))[0]
    except OverflowError:
        return encode(kind, math.copysign(math.inf, value))


def rounded(kind, value):
    return decode(kind, encode(kind, value))


def fused(a, b, c):
    return float(Fraction(a) * Fraction(b) + Fraction(c))


def random_bits(rng, kind):
    """Reals are finite and not zero, and repeat often enough to be equal now and then."""
    if kind in FORMATS:
        values = [rng.choice([-1.5, 0.5, 2.5]), rng.uniform(-1, 1), rng.uniform(-200, 200)]
        half = encode(kind, rng.choice(values))
        return half | encode(kind, rng.uniform(-9, 9)) << 16 if kind == "f16" else half
    width = max(width_of(kind), 32)
    some = rng.getrandbits(rng.randint(1, width))
    return rng.choice([rng.getrandbits(width), some, ~some, rng.randint(-1, 2), 1 << width - 1]) % (
        1 << width
    )


class State:
    def __init__(self, seed, active):
        self.rng = rng = random.Random(seed)
        self.v = {number: list(struct.unpack("64I", rng.randbytes(256))) for number in VECTORS}
        self.s = {number: rng.getrandbits(32) for number in SCALARS} | {SCC: rng.getrandbits(1)}
        self.set_scalar(EXEC, active, 64)
        self.data = bytearray(rng.randbytes(DATA_SIZE))

    def scalar(self, number, width=64):
        return self.s[number] | (self.s[number + 1] << 32 if width == 64 else 0)

    def set_scalar(self, number, value, width):
        for i in range(width // 32):
            self.s[number + i] = value >> 32 * i & 0xFFFFFFFF

    def active(self):
        return [lane for lane in LANES if self.scalar(EXEC) >> lane & 1]

    def get(self, number, lane, kind="u32"):
        words = range(-(-width_of(kind) // 32))
        return decode(kind, sum(self.v[number + i][lane] << 32 * i for i in words))

    def put(self, number, lane, value, kind="u32"):
        for i in range(-(-width_of(kind) // 32)):
            self.v[number + i][lane] = encode(kind, value) >> 32 * i & 0xFFFFFFFF

    def fill(self, number, kind):
        for lane in LANES:
            self.put(number, lane, random_bits(self.rng, kind), f"u{max(width_of(kind), 32)}")

    def copy(self):
        other = copy.copy(self)
        other.v, other.s, other.data = {n: list(row) for n, row in self.v.items()}, dict(self.s), self.data[:]
        return other

    def memory(self):
        words = [word for number in VECTORS for word in self.v[number]] + list(self.s.values())
        words += [0] * (64 - len(SCALARS))
        return bytes(self.data) + struct.pack(f"{len(words)}I", *words)


def each_register(move):
    """The instructions that move v1 and the vector registers from or to the end of the memory. In v1, each
    scalar register has a lane."""
    places = {number: DATA_SIZE + 256 * i for i, number in enumerate([*VECTORS, 1])}
    return ";".join(
        f"s_movk_i32 s20, {place}; v_lshl_add_u32 v60, v0, 2, s20; {move.format(f'v{number}')}"
        for number, place in places.items()
    )


LOAD = each_register("global_load_dword {}, v60, s[4:5]")
STORE = each_register("global_store_dword v60, {}, s[4:5]")
READ_SCALARS = ";".join(f"v_readlane_b32 s{number}, v1, {i}" for i, number in enumerate(SCALARS))
WRITE_SCALARS = "v_mov_b32 v1, 0;" + ";".join(
    f"v_writelane_b32 v1, s{number}, {i}" for i, number in enumerate(SCALARS)
)
BEFORE = f"{LOAD}; {READ_SCALARS}; s_mov_b64 exec, s[16:17]; s_cmp_lg_u32 s18, 0"
AFTER = f"s_cselect_b32 s18, 1, 0; s_mov_b64 s[16:17], exec; s_mov_b64 exec, -1; {WRITE_SCALARS}; {STORE}"


class Cases:
    """Instructions, each with a function that prepares a state and one that changes it as they should."""

    def __init__(self, target=GFX90A):
        self.target, self.models, self.runs = target, {}, None

    def mask(self, number):
        """The name of the scalar registers for a bit of each lane."""
        return f"s[{number}:{number + 1}]" if self.target.wave_size == 64 else f"s{number}"

    def add(self, text, model, prepare=None, rounds=2, **launch):
        assert text not in self.models
        self.models[text] = (model, prepare, rounds, launch)

    def add_each(self, text, value_of, destination=D, prepare=None):
        """For an instruction whose only effect is a word in each active lane."""
        self.add(
            text, lambda old, new: [new.put(destination, n, value_of(old, n)) for n in old.active()], prepare
        )

    def add_arithmetic(
        self, name, kinds, function, tail="", *, text=None, flags="", half=None, values=None, **launch
    ):
        """The kinds are the result's, or "-", and the sources'.

        With "o" in the flags the function also gives a flag; with "i" it takes one, and with "d" the old
        result.
        `half` is the one that a result of 16 bits replaces.
        """
        result, *sources = kinds.split()
        places = list(zip([D, A, B, C], [result, *sources], strict=False))
        operands = [f"v[{n}:{n + 1}]" if kind[1:] == "64" else f"v{n}" for n, kind in places if kind != "-"]
        if "o" in flags:
            operands.insert(result != "-", self.mask(14))
        operands += [self.mask(12)] * ("i" in flags)

        def prepare(state):
            for number, kind in places[result == "-" :]:
                state.fill(number, kind)
                for lane in range(64 if values and kind[0] == "f" else 0):
                    state.put(number, lane, state.rng.choice(values), kind)

        def model(old, new):
            flags_out = 0
            for lane in old.active():
                arguments = [old.get(number, lane, kind) for number, kind in places[1:]]
                arguments += [old.scalar(12) >> lane & 1] if "i" in flags else []
                arguments += [old.get(D, lane, result)] if "d" in flags else []
                value, flag = function(*arguments) if "o" in flags else (function(*arguments), 0)
                flags_out |= bool(flag) << lane
                if half is not None:
                    new.put(
                        D,
                        lane,
                        old.get(D, lane) & 0xFFFF0000 >> 16 * half | encode(result, value) << 16 * half,
                    )
                elif result != "-":
                    new.put(D, lane, value, result)
            if "o" in flags:
                new.set_scalar(14, flags_out, self.target.wave_size)

        self.add(text or f"{name} {', '.join(operands)} {tail}", model, prepare, **launch)

    def prepare_runs(self):
        codes = assemble([f"{BEFORE}; {text}; {AFTER}" for text in self.models], self.target)
        for code, (text, (model, prepare, rounds, launch)) in zip(codes, self.models.items(), strict=True):
            for number in range(rounds):
                size = self.target.wave_size
                state = State(
                    f"{text} {number}", random.Random(text).getrandbits(size) if number % 2 else 2**size - 1
                )
                if prepare:
                    prepare(state)
                expected = state.copy()
                model(state, expected)
                yield text, code, launch, state.memory(), expected.memory()

    def failures(self, machine):
        self.runs = self.runs or list(self.prepare_runs())
        assert self.runs
        found = {}
        for text, code, launch, before, expected in self.runs:
            outcome = machine.run(code, before, target=self.target, **launch)
            if outcome.fault or outcome.memory != expected:
                found[text] = outcome.fault or first_difference(outcome.memory, expected)
        return found


def first_difference(actual, expected):
    places = [f"memory[{offset}]" for offset in range(0, DATA_SIZE, 4)]
    places += [f"v{number}[{lane}]" for number in VECTORS for lane in LANES] + [f"s{n}" for n in SCALARS]
    pairs = zip(struct.iter_unpack("I", actual), struct.iter_unpack("I", expected), places, strict=False)
    return next(f"{place} is {a:#x}, not {e:#x}" for (a,), (e,), place in pairs if a != e)
