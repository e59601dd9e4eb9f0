#!/usr/bin/env python3
"""Adds to the function and error tables of one API what real headers and libraries have, and lists it.

Every export that returns the API's error type gets a line. A new function is PLAIN, with a remark if its
name suggests another role. No row is removed, so one release at a time will do, and rows that were written
from the source of a release stay. docs/dev/architecture.md has the commands.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
TABLES = SCRIPTS.parent / "common/tables"
MAY_HAVE_A_ROLE = re.compile(
    "[Aa]lloc|Free|Release|Launch|ArrayCreate|Mem(Create|Map|Unmap|GetInfo)|Reset|Error|Proc|Entry|Properties"
    "|Synchronize|Register|Unload|StreamCreate"
)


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


class Table:
    """One file: a heading of comments, then a row MACRO(name, field...) for each name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = path.read_text()
        self.heading = re.findall(r"(?m)^//.*", text)
        self.macro = self.heading[0].removeprefix("// ").partition("(")[0]
        rows = [fields.split(", ") for fields in re.findall(rf"(?m)^{self.macro}\((.*)\)$", text)]
        self.rows = {name: fields for name, *fields in rows}

    def line(self, name: str) -> str:
        return f"{self.macro}({', '.join([name, *self.rows[name]])})"

    def add(self, name: str, *fields: str, remark: str = "") -> None:
        if name not in self.rows:
            self.rows[name] = list(fields)
            print(f"added {self.line(name)}{remark}")

    def raise_number(self, name: str, number: int) -> None:
        """An older release must not undo what a newer one has put there."""
        if number > int(self.rows[name][0]):
            self.rows[name][0] = str(number)
            print(f"changed {self.line(name)}")

    def write(self, names: list[str]) -> None:
        self.path.write_text("\n".join([*self.heading, *map(self.line, names)]) + "\n")


def add_exports(releases: list[Headers], exports: set[str], wrapped: Table, others: Table) -> list[str]:
    """Returns the symbols that neither a header nor a table knows."""
    undeclared = []
    for symbol in sorted(exports):
        name = written_name(symbol)
        words = [count for release in releases for declared, count in release.stack_words if declared == name]
        if words:
            remark = ": check its role in common/roles.h" if MAY_HAVE_A_ROLE.search(name) else ""
            wrapped.add(symbol, str(max(words)), "PLAIN", remark=remark)
            wrapped.raise_number(symbol, max(words))
        elif any(re.search(rf"\b{name}\s*\(", release.text) for release in releases):
            others.add(symbol)
        elif symbol not in wrapped.rows | others.rows:
            undeclared.append(symbol)
    return undeclared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("api", choices=["hip", "cuda"])
    parser.add_argument("--include", type=Path, nargs="+", required=True, help="header folders")
    parser.add_argument("--library", type=Path, nargs="+", required=True, help="one for each release")
    parser.add_argument("--tables", type=Path, default=TABLES, help="the folder of the tables")
    options = parser.parse_args()

    api = Api(options.api, options.include)
    releases = [Headers(api, include) for include in api.includes]
    exports = {symbol for library in options.library for symbol in exports_of(api, library)}
    wrapped, others, errors = (
        Table(options.tables / f"{api.name}_{name}.def") for name in ("functions", "unwrapped", "errors")
    )
    if undeclared := add_exports(releases, exports, wrapped, others):
        sys.exit(f"no header declares {' '.join(undeclared)}; add to scripts/lib/{api.name}_declarations.h")
    for release in releases:
        for name, code in release.errors.items():
            errors.add(name, str(code))
            errors.raise_number(name, code)
    wrapped.write(sorted(wrapped.rows))
    others.write(sorted(others.rows))
    errors.write(sorted(errors.rows, key=lambda name: int(errors.rows[name][0])))


if __name__ == "__main__":
    main()
