"""Every opcode that LLVM knows for a target is built, or is named here."""

import fnmatch
import functools
import re
import struct
from collections import defaultdict

import pytest
from interpreter.machine import GFX90A, GFX942, GFX1030, GFX1100, GFX1151, NOT_BUILT, assemble

SECOND_WORDS = [0, 0x100, 0x7F0000, 0x7C0000, 0x80000000, 0x1C020100, 0x4020100, 0x20100]

# The fixed bits of each encoding, the place and width of its opcode, and other bits that some opcodes need.
ENCODINGS = {
    "SOP2": (0x80000000, 23, 7, [0]),
    "SOPK": (0xB0000000, 23, 5, [0x801]),
    "SOP1": (0xBE800000, 8, 8, [0, 0x83]),
    "SOPC": (0xBF000000, 16, 7, [0]),
    "SOPP": (0xBF800000, 16, 7, [0, 1]),
    "VOP2": (0x00000100, 25, 6, [0]),
    "VOP1": (0x7E000000, 9, 8, [0x100, 0]),
    "MUBUF": (0xE0000000, 18, 7, [0, 0x10000, 0x4000]),
}
CDNA_ENCODINGS = ENCODINGS | {
    "SMEM": (0xC0020000, 18, 8, [0, -0x20000]),
    "VOP3": (0xD0000000, 16, 10, [0, 0x4000]),
    "DS": (0xD8000000, 17, 8, [0, 0x10000]),
    "FLAT": (0xDC000000, 18, 7, [0, 0x4000, 0x8000]),
}
RDNA_ENCODINGS = ENCODINGS | {
    "SMEM": (0xF4000000, 18, 8, [0]),
    "VOPC": (0x7C000100, 17, 8, [0]),
    "VOP3": (0xD4000000, 16, 10, [0]),
    "VOP3P": (0xCC000000, 16, 7, [0x4000]),
    "DS": (0xD8000000, 18, 8, [0, 0x20000]),
    "FLAT": (0xDC000000, 18, 7, [0, 0x4000, 0x8000, 0x18000, 0x10000, 0x20000, 0x24000]),
}

# Nor are the encodings of images, typed buffers, exports and interpolation, which are not even tried.
MISSING = [
    # Textures and graphics
    "buffer_*_format_* v_cube* v_screen_partition_4se_b32 v_cvt_pkaccum_u8_f32 v_interp_* v_mullit_f32",
    "ds_ordered_count ds_*_gs_reg_rtn ds_bvh_* s_wait_event",
    # Debuggers and trap handlers
    "s_cbranch_cdbg* s_rfe_* s_sethalt s_setkill s_sendmsghalt s_endpgm_* s_atc_probe* v_clrexcp",
    # What LLVM does not generate
    "s_cbranch_?_fork s_cbranch_join s_setvskip s_set_gpr_idx_idx s_set_gpr_idx_mode s_subvector_loop_*",
    "s_*atomic_* s_scratch_* s_buffer_store_* buffer_store_lds_dword s_movrelsd_2_b32 v_swaprel_b32",
    "ds_wrxchg2* ds_storexchg_2addr* ds_condxchg32_*",
    # What only a builtin function asks for
    "ds_gws_sema_* ds_append ds_consume v_mqsad_u32_u8",
]

# How many opcodes there are, and how many of them are missing. The manual gives these numbers.
COUNTS = {
    GFX90A: (1094, 118),
    GFX942: (1135, 117),
    GFX1030: (948, 51),
    GFX1100: (1027, 56),
    GFX1151: (1085, 56),
}


def encodings(target):
    for fixed, shift, width, extras in (
        CDNA_ENCODINGS if target.wave_size == 64 else RDNA_ENCODINGS
    ).values():
        for opcode in range(1 << width):
            for extra in extras:
                for second in SECOND_WORDS:
                    yield struct.pack("2I", fixed + extra | opcode << shift, second)


@functools.cache
def forms_of_each_opcode(target):
    lines = "".join(f"[0x{code.hex(' ').replace(' ', ',0x')}]\n" for code in encodings(target))
    listing = target.llvm_mc("--disassemble", "--show-encoding", text=lines).stdout.decode()
    forms = defaultdict(dict)
    for name, code in re.findall(r"^\t(\w+?)(?:_e32|_e64)?\b[^/\n]*; encoding: \[(.*)\]", listing, re.M):
        forms[name][bytes.fromhex(code.replace("0x", "").replace(",", ""))] = None
    return forms


@pytest.mark.parametrize("target", COUNTS, ids=str)
def test_only_the_listed_opcodes_are_refused(machine, target):
    end = assemble([""], target)[0][:4]

    def is_refused(code):
        fault = machine.run(code + end * 2, bytes(4), target=target, slices=1).fault
        return fault and fault.kind == NOT_BUILT

    forms = forms_of_each_opcode(target)
    refused = {name for name, codes in forms.items() if all(map(is_refused, codes))}
    listed = {name for pattern in " ".join(MISSING).split() for name in fnmatch.filter(forms, pattern)}
    assert refused == listed
    assert (len(forms), len(refused)) == COUNTS[target]
