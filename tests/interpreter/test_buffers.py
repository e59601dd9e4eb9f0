"""The range checks of buffers, which hand-written kernels use in place of branches."""

import pytest
from interpreter.machine import GFX90A, GFX942, GFX1030, GFX1100
from interpreter.registers import LANES, Cases

ALL_CASES = {target: Cases(target) for target in (GFX90A, GFX942, GFX1030, GFX1100)}
CDNA_FORMAT, RDNA_FORMAT, ADDS_LANE = 0x20000, 0x01004000, 1 << 23


def add(target, word3, records, modes, room, stride=0, soffset=0, adds_lane=False):
    """`room` gives how many bytes are in range at an index and an offset. The offsets are often -1 and -12,
    and the displacement is 8."""
    setup = f"""s_mov_b32 s24, s4; s_pack_ll_b32_b16 s25, s5, {stride}; s_mov_b32 s26, {records}
        s_mov_b32 s27, {word3}; s_mov_b32 s28, {soffset}"""
    has_index = "idxen" in modes
    tail = f"{'v[2:3]' if has_index else 'v3'}, s[24:27], s28 {modes} offset:8"
    offsets = [range(0, 120, 4), [*range(0, 120, 4), -1, -9, -12], [0, 16, 32, -9]]

    def prepare(state):
        choices = offsets[state.rng.randrange(3)] if records else range(0, 120, 4)
        choices = choices if room(0, 2**32 - 4) <= 0 else range(0, 120, 4)
        for lane in LANES:
            state.put(2, lane, state.rng.randrange(12))
            state.put(3, lane, state.rng.choice(choices))

    def words_in_range(state, count):
        for lane in state.active():
            index, offset = (
                state.get(2, lane) * has_index + lane * adds_lane,
                (state.get(3, lane) + 8) % 2**32,
            )
            for i in range(count):
                place = soffset + index * stride + offset + 4 * i
                yield lane, i, slice(place, place + 4) if room(index, offset) >= 4 * i + 4 else None

    def load(old, new):
        for lane, i, place in words_in_range(old, 4):
            new.put(8 + i, lane, int.from_bytes(old.data[place], "little") if place else 0)

    def store(old, new):
        for lane, i, place in words_in_range(old, 2):
            if place:
                new.data[place] = old.get(8 + i, lane).to_bytes(4, "little")

    def swap(old, new):
        for lane, _, place in words_in_range(old, 1):
            new.put(8, lane, int.from_bytes(new.data[place], "little") if place else 0)
            if place:
                new.data[place] = old.get(8, lane).to_bytes(4, "little")

    def aligned(state):
        prepare(state)
        state.v[3] = [offset & ~3 for offset in state.v[3]]

    returns = "sc0" if target == GFX942 else "glc"
    ALL_CASES[target].add(f"{setup}; buffer_load_dwordx4 v[8:11], {tail}", load, prepare, rounds=6)
    ALL_CASES[target].add(f"{setup}; buffer_store_dwordx2 v[8:9], {tail}", store, prepare, rounds=6)
    ALL_CASES[target].add(f"{setup}; buffer_atomic_swap v8, {tail} {returns}", swap, aligned)


for each in ALL_CASES:
    raw = CDNA_FORMAT if each.wave_size == 64 else RDNA_FORMAT | 3 << 28
    add(each, raw, 100, "offen", lambda _, offset: 100 - offset)
    add(each, raw, 1000, "offen", lambda _, offset: 1000 - offset, stride=16)
    add(each, raw, 104, "offen", lambda _, offset: 56 - offset, soffset=48)
    add(each, raw, 40, "offen", lambda *_: 0, soffset=48)
    add(each, 0, 100, "offen", lambda *_: 0)
for each in (GFX90A, GFX942):
    add(each, CDNA_FORMAT, 7, "idxen offen", lambda index, _: 16 * (index < 7), stride=20)
    add(each, ADDS_LANE, 0, "offen", lambda *_: 16, stride=20, adds_lane=True)
for each in (GFX1030, GFX1100):
    add(each, RDNA_FORMAT, 7, "idxen offen", lambda index, offset: (60 - offset) * (index < 7), stride=60)
    add(each, RDNA_FORMAT | 1 << 28, 7, "idxen offen", lambda index, _: 16 * (index < 7), stride=20)
    add(each, RDNA_FORMAT | 2 << 28, 1, "offen", lambda *_: 16)
    add(each, RDNA_FORMAT | 2 << 28, 0, "offen", lambda *_: 0)


@pytest.mark.parametrize("target", ALL_CASES, ids=str)
def test_each_word_is_in_or_out_of_range_by_itself(machine, target):
    assert ALL_CASES[target].failures(machine) == {}
