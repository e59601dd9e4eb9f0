"""Loads, stores and atomics in every address space, against their models."""

import operator

from interpreter.registers import LANES, Cases, decode, encode, width_of

CASES = Cases()
LIMIT = 1100  # of the buffer, in bytes
SCRATCH_SIZE = 32


def with_all_lanes(text):
    return f"s_mov_b64 s[20:21], exec; s_mov_b64 exec, -1; {text}; s_mov_b64 exec, s[20:21]"


def around(load, store, text, stride):
    """Copies the memory, 32 bytes for each lane, into another space and back after the instruction."""
    start = f"v_lshlrev_b32 v1, 5, v0; v_mul_u32_u24 v60, {stride}, v0"
    halves = [f"offset:{offset}" for offset in (0, 16)]
    to = [f"global_load_dwordx4 v[64:67], v1, s[4:5] {half}; {store} {half}" for half in halves]
    back = [f"{load} {half}; global_store_dwordx4 v1, v[64:67], s[4:5] {half}" for half in halves]
    return f"{with_all_lanes(';'.join([start, *to]))}; {text}; {with_all_lanes(';'.join(back))}"


def in_lds(text):
    return around("ds_read_b128 v[64:67], v60", "ds_write_b128 v60, v[64:67]", text, 32)


def in_scratch(text):
    return around(
        "scratch_load_dwordx4 v[64:67], v60, off", "scratch_store_dwordx4 v60, v[64:67], off", text, 0
    )


def flat(base):
    return f"""s_mov_b64 s[22:23], {base}; v_mov_b32 v63, s23
        v_add_co_u32 v62, s[24:25], s22, v2; v_addc_co_u32 v63, s[24:25], 0, v63, s[24:25]"""


BUFFER = f"s_mov_b64 s[24:25], s[4:5]; s_mov_b32 s26, {LIMIT}; s_mov_b32 s27, 0x20000"

# How to load and store at offset v2 + 16 of the memory, or of the lane's 32 bytes of it.
SPACES = {
    "global": (str, "global_load_{} {}, v2, s[4:5]", "global_store_{} v2, {}, s[4:5]"),
    "flat": (
        str,
        flat("s[4:5]") + "; flat_load_{} {}, v[62:63]",
        flat("s[4:5]") + "; flat_store_{} v[62:63], {}",
    ),
    "buffer": (
        str,
        *(BUFFER + f"; buffer_{verb}_{{}} {{}}, v2, s[24:27], 0 offen" for verb in ("load", "store")),
    ),
    "lds": (in_lds, "ds_read_{} {}, v2", "ds_write_{} v2, {}"),
    "flat lds": (
        in_lds,
        flat("src_shared_base") + "; flat_load_{} {}, v[62:63]",
        flat("src_shared_base") + "; flat_store_{} v[62:63], {}",
    ),
    "scratch": (in_scratch, "scratch_load_{} {}, v2, off", "scratch_store_{} v2, {}, off"),
    "flat scratch": (
        in_scratch,
        flat("src_private_base") + "; flat_load_{} {}, v[62:63]",
        flat("src_private_base") + "; flat_store_{} v[62:63], {}",
    ),
    "buffer scratch": (
        in_scratch,
        *(f"buffer_{verb}_{{}} {{}}, v2, s[0:3], 0 offen" for verb in ("load", "store")),
    ),
}

# The names for flat and for LDS instructions, and the type in memory.
LOADS = """
    ubyte:u8:u8 sbyte:i8:i8 ushort:u16:u16 sshort:i16:i16 dword:b32:u32 dwordx2:b64:u64 dwordx3:b96:u96
    dwordx4:b128:u128 sbyte_d16:i8_d16:i8 ubyte_d16_hi:u8_d16_hi:u8 short_d16_hi:u16_d16_hi:u16
"""
STORES = """
    byte:b8:u8 short:b16:u16 dword:b32:u32 dwordx2:b64:u64 dwordx3:b96:u96 dwordx4:b128:u128
    byte_d16_hi:b8_d16_hi:u8 short_d16_hi:b16_d16_hi:u16
"""


def registers(first, kind):
    return f"v[{first}:{first + width_of(kind) // 32 - 1}]" if width_of(kind) > 32 else f"v{first}"


def read(state, place, kind):
    return decode(kind, int.from_bytes(state.data[place : place + width_of(kind) // 8], "little"))


def write(state, place, value, kind):
    state.data[place : place + width_of(kind) // 8] = encode(kind, value).to_bytes(
        width_of(kind) // 8, "little"
    )


def add_transfer(space, loads, names):
    wrap, *texts = SPACES[space]
    flat_name, lds_name, kind = names.split(":")
    size, private, name = width_of(kind) // 8, "scratch" in space, lds_name if space == "lds" else flat_name
    patterns = ["following", "following", "scattered", "scattered", "same", "unaligned"]

    def prepare(state):
        pattern, room = patterns.pop(0), (16 if private else 1200) - size
        for lane in LANES:
            anywhere = state.rng.randint(0, room)
            offsets = {
                "following": lane * size % (room + 1),
                "scattered": anywhere & -min(size, 4),
                "same": 0,
            }
            state.put(2, lane, offsets.get(pattern, anywhere))

    def model(old, new):
        for lane in old.active():
            place = old.get(2, lane) + 16 + private * SCRATCH_SIZE * lane
            piece = min(size, 4)
            inside = size if space != "buffer" else max(min(size, LIMIT - place), 0) // piece * piece
            if not loads:
                value = old.get(2 if size > 4 else 8, lane, f"u{max(8 * size, 32)}") >> 16 * ("hi" in name)
                write(new, place, value, f"u{8 * inside}")
                continue
            value = read(old, place, kind if inside == size else f"u{8 * inside}")
            if "d16" in name:
                value = value << 16 if "hi" in name else value % 2**16
            new.put(2, lane, value, f"u{max(8 * size, 32)}")

    # Loads overwrite their own address.
    text = texts[not loads].format(name, registers(2 if loads or size > 4 else 8, kind))
    CASES.add(wrap(f"{text} offset:16"), model, prepare, rounds=len(patterns), scratch=SCRATCH_SIZE)


def spread(step):
    return lambda state: [state.put(2, lane, lane % 16 * step) for lane in LANES]


def add_double(form, kind, first, second):
    size = width_of(kind) // 8
    places = [offset * size * (64 if form else 1) for offset in (first, second)]

    def load(old, new):
        for lane in old.active():
            for i, place in enumerate(places):
                new.put(2 + i * size // 4, lane, read(old, old.get(2, lane) + place, kind), kind)

    def store(old, new):
        for register, place in zip((8, 4), places, strict=True):
            for lane in old.active():
                write(new, old.get(2, lane) + place, old.get(register, lane, kind), kind)

    name, tail = f"2{form}_b{8 * size}", f"offset0:{first} offset1:{second}"
    CASES.add(in_lds(f"ds_read{name} {registers(2, f'u{16 * size}')}, v2 {tail}"), load, spread(32))
    CASES.add(
        in_lds(f"ds_write{name} v2, {registers(8, kind)}, {registers(4, kind)} {tail}"), store, spread(32)
    )


def add_atomic(flat_name, lds_name, kind, function):
    """Four lanes meet at each address. The function takes the old value, and one or two operands."""
    two, step = lds_name[:5] in ("cmpst", "mskor"), width_of(kind) // 32
    first, second, result = (registers(number, kind) for number in (4, 4 + step, 8))

    def prepare(state):
        spread(8)(state)
        for number in (4, 4 + step, 12):
            state.fill(number, kind)
        for lane in range(16):
            write(state, 16 + 8 * lane, state.get(state.rng.choice([4 + step, 12]), lane, kind), kind)

    def model_giving(register):
        def model(old, new):
            for lane in old.active():
                place, operands = (
                    old.get(2, lane) + 16,
                    [old.get(4 + i * step, lane, kind) for i in range(1 + two)],
                )
                before = read(new, place, kind)
                write(new, place, function(before, *operands), kind)
                if register:
                    new.put(register, lane, before, kind)

        return model

    operands, data = f"{second}, {first}" if two else first, registers(4, f"u{32 * step << two}")
    texts = {
        in_lds(f"ds_{lds_name.replace('_', '_rtn_')} {result}, v2, {operands} offset:16"): 8,
        in_lds(f"ds_{lds_name} v2, {operands} offset:16"): None,
        f"global_atomic_{flat_name} {result}, v2, {data}, s[4:5] offset:16 glc": 8,
        f"global_atomic_{flat_name} v2, {data}, s[4:5] offset:16": None,
        f"{BUFFER}; buffer_atomic_{flat_name} {data}, v2, s[24:27], 16 offen glc": 4,
    }
    for text, register in texts.items():
        if "None" not in text and "wrxchg_b" not in text:
            CASES.add(text, model_giving(register), prepare)


def add_atomics(n):
    u, i, f, x2 = f"u{n}", f"i{n}", f"f{n}", "_x2" * (n == 64)
    add_atomic(f"swap{x2}", f"wrxchg_b{n}", u, lambda _, a: a)
    add_atomic(f"cmpswap{x2}", f"cmpst_b{n}", u, lambda old, new, expected: new if old == expected else old)
    add_atomic(f"inc{x2}", f"inc_{u}", u, lambda old, a: 0 if old >= a else old + 1)
    add_atomic(f"dec{x2}", f"dec_{u}", u, lambda old, a: a if old == 0 or old > a else old - 1)
    add_atomic(None, f"rsub_{u}", u, lambda old, a: a - old)
    add_atomic(None, f"mskor_b{n}", u, lambda old, bits, mask: old & ~mask | bits)
    add_atomic(f"add_{f}", f"add_{f}", f, operator.add)
    for name in ["add", "sub", "and", "or", "xor"]:
        add_atomic(
            name + x2,
            f"{name}_{'u' if name in ('add', 'sub') else 'b'}{n}",
            u,
            getattr(operator, f"__{name}__"),
        )
    for pick in [min, max]:
        add_atomic(f"s{pick.__name__}{x2}", f"{pick.__name__}_{i}", i, pick)
        add_atomic(f"u{pick.__name__}{x2}", f"{pick.__name__}_{u}", u, pick)
        add_atomic(f"{pick.__name__}_f64" if n == 64 else None, f"{pick.__name__}_{f}", f, pick)


for where in SPACES:
    for transfer in LOADS.split():
        add_transfer(where, True, transfer)
    for transfer in STORES.split():
        add_transfer(where, False, transfer)
for element in ["u32", "u64"]:
    add_double("", element, 1, 2)
    add_double("", element, 3, 0)
    add_double("st64", element, 2, 1)
    add_atomics(width_of(element))

CASES.add(
    "s_mov_b32 s20, 24; s_load_dwordx4 s[12:15], s[4:5], s20",
    lambda old, new: new.set_scalar(12, read(old, 24, "u128"), 128),
)
CASES.add(
    f"{BUFFER}; s_buffer_load_dwordx2 s[14:15], s[24:27], {LIMIT - 4}",
    lambda old, new: new.set_scalar(14, read(old, LIMIT - 4, "u32"), 64),
)
CASES.add(
    "v_mov_b32 v1, 4092; ds_write_b32 v1, v2; ds_read_b64 v[8:9], v1",
    lambda old, new: [new.put(8, lane, old.get(2, old.active()[-1]), "u64") for lane in old.active()],
)
CASES.add_each(
    "v_mov_b32 v1, 0; ds_write2_b32 v1, v2, v4; ds_read_b32 v8, v1",
    lambda old, _: old.get(2, old.active()[-1]),
)
for load in [f"{BUFFER}; buffer_load_sbyte v2, s[24:27], 0 offen", "global_load_sbyte v2, s[4:5]"]:
    CASES.add_each(
        f"s_mov_b32 m0, 24; {load} offset:16 lds; v_lshlrev_b32 v1, 2, v0; ds_read_b32 v8, v1 offset:40",
        lambda old, lane: read(old, old.get(2, lane) + 16, "i8"),
        prepare=spread(7),
    )


def test_memory_instructions_follow_their_models(machine):
    assert CASES.failures(machine) == {}
