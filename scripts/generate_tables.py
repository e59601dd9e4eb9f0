#!/usr/bin/env python3
"""Rewrites the function and error tables of one API from real headers and libraries.

Every export that returns the API's error type gets a line. A function keeps the role that the table already
gives it; a new one is PLAIN. docs/architecture.md has the commands.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
TABLES = SCRIPTS.parent / "shim/core/tables"


@dataclass(frozen=True)
class Api:
    name: str
    includes: list[Path]

    @property
    def error_type(self) -> str:
        return f"{self.name}Error_t"

    def compiler(self, include: Path) -> list[str]:
        return ["clang++", "-std=c++17", "-w", "-x", "c++", f"-I{include}", f"-I{SCRIPTS / 'lib'}"]


def output_of(command: list[str], source: str = "") -> str:
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def exports_of(api: Api, library: Path) -> set[str]:
    lines = output_of(["nm", "--dynamic", "--defined-only", str(library)]).splitlines()
    symbols = {name.split("@")[0] for _, kind, name in map(str.split, lines) if kind == "T"}
    return {name for name in symbols if re.match(rf"(__|_Z\d+)?{api.name}[A-Z]", name)}


def written_name(symbol: str) -> str:
    mangled = re.match(r"_Z(\d+)(.*)", symbol)
    return mangled[2][: int(mangled[1])] if mangled else re.sub(r"_(ptsz|ptds)$", "", symbol)


class Headers:
    """What one release's headers declare."""

    def __init__(self, api: Api, include: Path) -> None:
        prelude = f'#include "{api.name}_declarations.h"\n'
        self.text = output_of([*api.compiler(include), "-E", "-P", "-"], prelude)
        plain = re.sub(r"__attribute__\s*\(\(([^()]|\([^()]*\))*\)\)", "", self.text)
        declared = re.findall(rf"\b{api.error_type}\s+(\w+)\s*\(([^;{{}}]*)\)\s*;", plain)
        enumeration = re.search(rf"enum[^{{;]*{{([^}}]*\b{api.name}Success\b[^}}]*)}}", plain)
        errors = re.findall(r"(?:^|,)\s*(\w+)", enumeration[1]) if enumeration else []

        program = [prelude, '#include "stack_words.h"']
        program += [
            f"int probe{i}({parameters}) {{ return 0; }}" for i, (_, parameters) in enumerate(declared)
        ]
        program += ["int main() {"]
        program += [f'print("{name}", stack_words(probe{i}));' for i, (name, _) in enumerate(declared)]
        program += [f'print("{name}", {name});' for name in errors]
        with tempfile.TemporaryDirectory() as folder:
            output_of([*api.compiler(include), "-", "-o", f"{folder}/probe"], "\n".join([*program, "}"]))
            rows = [(name, int(n)) for name, n in map(str.split, output_of([f"{folder}/probe"]).splitlines())]
        self.stack_words = rows[: len(declared)]
        self.errors = dict(rows[len(declared) :])


def function_lines(api: Api, releases: list[Headers], exports: set[str]) -> tuple[list[str], list[str]]:
    """The lines of the functions to wrap, and of those that return another type."""
    table = TABLES / f"{api.name}_functions.def"
    roles = dict(re.findall(r"FUNCTION\((\w+), \d+, (\w+)\)", table.read_text()))
    lines, others, undeclared = [], [], []
    for symbol in sorted(exports):
        name = written_name(symbol)
        words = [count for release in releases for declared, count in release.stack_words if declared == name]
        if words:
            lines.append(f"FUNCTION({symbol}, {max(words)}, {roles.get(symbol, 'PLAIN')})")
        elif any(re.search(rf"\b{name}\s*\(", release.text) for release in releases):
            others.append(f"UNWRAPPED({symbol})")
        else:
            undeclared.append(symbol)
    if undeclared:
        sys.exit(f"no header declares {' '.join(undeclared)}; add to scripts/lib/{api.name}_declarations.h")
    return lines, others


def write_table(name: str, legend: str, lines: list[str]) -> None:
    heading = [f"// {legend}", "// Written by scripts/generate_tables.py."]
    (TABLES / name).write_text("\n".join([*heading, *lines]) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("api", choices=["hip", "cuda"])
    parser.add_argument("--include", type=Path, nargs="+", required=True, help="header folders, newest first")
    parser.add_argument("--library", type=Path, nargs="+", required=True, help="one for each release")
    options = parser.parse_args()

    api = Api(options.api, options.include)
    releases = [Headers(api, include) for include in api.includes]
    exports = {symbol for library in options.library for symbol in exports_of(api, library)}
    wrapped, others = function_lines(api, releases, exports)
    errors: dict[str, int] = {}
    for release in releases:
        errors |= {name: code for name, code in release.errors.items() if name not in errors}
    write_table(
        f"{api.name}_functions.def",
        "FUNCTION(symbol, 8-byte words of stack arguments, role of preload/roles.h), sorted as by strcmp",
        wrapped,
    )
    write_table(
        f"{api.name}_unwrapped.def", "UNWRAPPED(symbol): an export that returns no error code", others
    )
    write_table(
        f"{api.name}_errors.def",
        "ERROR(name, code); the first name of a code is the one printed",
        [f"ERROR({name}, {code})" for name, code in errors.items()],
    )


if __name__ == "__main__":
    main()
