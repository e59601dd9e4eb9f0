#!/usr/bin/env python3
"""Checks that the source keeps the order of layers.txt, and that no two modules depend on each other.

A module is a source file with its header. It depends on the modules whose headers it includes and whose
symbols it uses.
"""

import argparse
import ctypes
import json
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Graph = dict[Path, set[Path]]
C_LIBRARY = ctypes.CDLL("libc.so.6")


class Source:
    def __init__(self, root: Path) -> None:
        self.root = root
        text = re.sub("#.*", "", (root / "layers.txt").read_text())
        parts = [list(map(Path, paragraph.split())) for paragraph in text.split("\n\n")]
        # Each layer, with those that it may use.
        self.usable = {layer: part[: height + 1] for part in parts for height, layer in enumerate(part)}
        self.folders = {layer.parts[0] for layer in self.usable}
        self.files = {file for folder in self.folders for file in (root / folder).rglob("*.[chS]")}

    def module_of(self, file: Path) -> Path:
        return file.resolve().relative_to(self.root).with_suffix("")

    def layer_of(self, module: Path) -> Path | None:
        return next((folder for folder in module.parents if folder in self.usable), None)

    def is_linked_with(self, user: Path, used: Path) -> bool:
        layer = self.layer_of(user)
        return layer is not None and (
            used.parts[0] == user.parts[0] or self.layer_of(used) in self.usable[layer]
        )

    def included(self) -> Iterator[tuple[Path, Path]]:
        for file in self.files:
            for header in re.findall(r'^\s*#\s*include "(.+)"', file.read_text(), re.MULTILINE):
                for found in (file.parent / header, self.root / header):
                    if found.exists():
                        yield self.module_of(file), self.module_of(found)

    def linked(self, build: Path) -> Iterator[tuple[Path, Path]]:
        definers: dict[str, set[Path]] = defaultdict(set)
        uses = []
        for command in json.loads((build / "compile_commands.json").read_text()):
            file, words = Path(command["file"]).resolve(), shlex.split(command["command"])
            compiled = Path(command["directory"], words[words.index("-o") + 1]).relative_to(build)
            if file not in self.files or compiled.parts[0] not in self.folders:
                continue
            listing = subprocess.check_output(["nm", "--extern-only", "-P", build / compiled], text=True)
            for symbol, kind, *_ in map(str.split, listing.splitlines()):
                if kind in "Uw":
                    uses.append((self.module_of(file), symbol))
                elif not hasattr(C_LIBRARY, symbol):  # who calls `_exit` does not mean the hook of that name
                    definers[symbol].add(self.module_of(file))
        for user, symbol in uses:
            # Each part is linked apart from the others, so the same name can mean several things.
            yield from ((user, used) for used in definers[symbol] if self.is_linked_with(user, used))

    def faults(self, graph: Graph) -> Iterator[str]:
        for user, needed in sorted(graph.items()):
            layer = self.layer_of(user)
            if layer is None:
                yield f"{user} lies in no layer of layers.txt"
                continue
            for used in sorted(needed):
                if not self.is_linked_with(user, used):
                    yield f"{user} uses {used}, which belongs to another part"
                elif self.layer_of(used) not in self.usable[layer]:
                    yield f"{user} uses {used}, which lies in a higher layer"
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            yield "these modules use each other: " + " -> ".join(map(str, reversed(error.args[1])))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds layers.txt")
    parser.add_argument("build", type=Path, help="a build of its sources, with compile_commands.json")
    arguments = parser.parse_args()
    source = Source(arguments.root.resolve())

    graph: Graph = {source.module_of(file): set() for file in source.files}
    for user, used in [*source.included(), *source.linked(arguments.build.resolve())]:
        if user != used:
            graph[user].add(used)
    found = list(source.faults(graph))
    for fault in found:
        print(f"hiperr: {fault}", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
