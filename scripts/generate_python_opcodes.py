#!/usr/bin/env python3
"""Writes shim/python/opcodes.c from the `dis` module of each Python that is named.

scripts/generate_python_opcodes.py $(scripts/fetch-pythons --all) > shim/python/opcodes.c
"""

import json
import re
import subprocess
import sys

ASK = """
import dis, json, opcode, sys
bases = getattr(dis, "deoptmap", {})
caches = getattr(opcode, "_inline_cache_entries", {})
rows = {}
for name, number in getattr(dis, "_all_opmap", dis.opmap).items():
    base = bases.get(name, name)
    if base not in ("INSTRUMENTED_LINE", "INSTRUMENTED_INSTRUCTION"):
        base = base.replace("INSTRUMENTED_", "")
    usual = dis.opmap.get(base, 0)
    length = caches[usual % 256] if isinstance(caches, list) else caches.get(base, 0)
    direction = "-" if "BACKWARD" in base else "+"
    jump = "=" if usual in dis.hasjabs else direction if usual in dis.hasjrel else "."
    try:
        arguments = range(4) if usual >= dis.HAVE_ARGUMENT else [None]
        effects = [dis.stack_effect(usual, argument, jump=False) for argument in arguments]
    except ValueError:
        effects = []
    rows[number] = base, length, jump, effects
print(json.dumps([sys.version_info.minor, rows]))
"""

# The letters are those of enum opcode_kind. kind_of finds the others from the effect on the stack.
KINDS = {
    "n": "NOP|RESUME|KW_NAMES|NOT_TAKEN|POP_BLOCK",
    "P": "PRECALL",
    "x": "EXTENDED_ARG",
    "p": "POP_TOP",
    "k": "LOAD_CONST",
    "q": "LOAD_COMMON_CONSTANT",
    "i": "LOAD_SMALL_INT",
    "K": "RETURN_CONST",
    "r": "RETURN_VALUE",
    "R": "RAISE_VARARGS|RERAISE",
    "l": "LOAD_FAST(_BORROW|_CHECK|_AND_CLEAR)?",
    "s": "STORE_FAST",
    "L": "LOAD_FAST(_BORROW)?_LOAD_FAST(_BORROW)?",
    "S": "STORE_FAST_STORE_FAST",
    "M": "STORE_FAST_LOAD_FAST",
    "D": "LOAD_DEREF",
    "g": "LOAD_GLOBAL",
    "G": "LOAD_NAME",
    "w": "STORE_(NAME|GLOBAL)",
    "a": "LOAD_ATTR",
    "m": "LOAD_METHOD",
    "u": "PUSH_NULL",
    "f": "CALL_FUNCTION",
    "c": "CALL(_METHOD|_FUNCTION_KW)?",
    "C": "CALL_KW",
    "e": "CALL_FUNCTION_EX",
    "<": "COMPARE_OP",
    "=": "IS_OP",
    "o": "CONTAINS_OP",
    "!": "UNARY_NOT",
    "b": "TO_BOOL",
    "y": "COPY",
    "d": "DUP_TOP",
    "z": "SWAP",
    "Z": "ROT_TWO",
    "t": "BUILD_(TUPLE|LIST)",
    "U": "UNPACK_SEQUENCE",
    "[": "BINARY_SUBSCR",
    "+": "BINARY_OP",
    "j": "JUMP_(ABSOLUTE|FORWARD|BACKWARD(_NO_INTERRUPT)?)",
    "T": "POP_JUMP_(FORWARD_|BACKWARD_)?IF_TRUE",
    "F": "POP_JUMP_(FORWARD_|BACKWARD_)?IF_FALSE",
    "N": "POP_JUMP_(FORWARD_|BACKWARD_)?IF_NONE",
    "O": "POP_JUMP_(FORWARD_|BACKWARD_)?IF_NOT_NONE",
    "V": "JUMP_IF_TRUE_OR_POP",
    "W": "JUMP_IF_FALSE_OR_POP",
    "Y": "SEND|YIELD_FROM",
    "E": "END_SEND",
    "h": "SETUP_(FINALLY|ASYNC_WITH)",
    "H": "SETUP_WITH",
    ":": "FOR_ITER",
    "&": "MAKE_FUNCTION",
    "I": "INSTRUMENTED_LINE",
    "J": "INSTRUMENTED_INSTRUCTION",
    "#": "CACHE|RESERVED|ENTER_EXECUTOR|TRACE_RECORD",
}


PUSHES_NOTHING = (
    "(STORE|DELETE|POP|END|LIST|SET(?!_FUNCTION)|MAP|DICT|PRINT)_(?!TO_).*|MAKE_CELL|SETUP_ANNOTATIONS"
)


def kind_of(name: str, jump: str, effects: list[int]) -> str:
    named = next((letter for letter, pattern in KINDS.items() if re.fullmatch(pattern, name)), None)
    if named or jump != ".":
        return named or "@"
    if effects in ([1, 0, -1, -2], [1, -1, -3, -5]):
        return "*" if effects[1] == 0 else "%"
    if len(set(effects)) != 1 or not -4 <= effects[0] <= 1:
        return "."
    if re.fullmatch(PUSHES_NOTHING, name):
        return str(-effects[0])
    if effects[0] == 1 and not re.fullmatch("LOAD_(?!SPECIAL).*", name):
        return ";"
    return str(6 - effects[0]) if effects[0] > -4 else "."


def table_of(python: str) -> tuple[int, str]:
    minor, by_number = json.loads(subprocess.check_output([python, "-c", ASK]))
    rows = [by_number.get(str(number), ("CACHE", 0, ".", [])) for number in range(256)]
    columns = [
        "".join(kind_of(name, jump, effects) for name, _, jump, effects in rows),
        "".join(chr(ord("0") + length) for _, length, _, _ in rows),
        "".join(jump for _, _, jump, _ in rows),
    ]
    texts = ("\n".join(f'        "{column[at : at + 64]}"' for at in range(0, 256, 64)) for column in columns)
    return minor, f"    [{minor}] = {{\n" + ",\n".join(texts) + "},\n"


def main() -> None:
    tables = dict(map(table_of, sys.argv[1:]))
    print("// Written by scripts/generate_python_opcodes.py.")
    print('#include "shim/python/opcodes.h"\n\n// clang-format off')
    print("const struct python_opcodes python_opcodes[] = {")
    print(
        "".join(table.replace("]", " - FIRST_MINOR]", 1) for _, table in sorted(tables.items())), end="};\n"
    )


if __name__ == "__main__":
    main()
