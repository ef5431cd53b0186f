#!/usr/bin/env python3
"""Fails if modules, or folders, include each other in a circle. A module is a C file with its header."""

import graphlib
import re
import sys
from collections.abc import Callable
from pathlib import Path

ROOMS = ("common", "simcore", "models", "search", "db", "tuner")


def includes(root: Path) -> list[tuple[Path, Path]]:
    return [
        (source.relative_to(root), Path(header))
        for room in ROOMS
        for source in sorted((root / room).rglob("*.[ch]"))
        for header in re.findall(r'^#\s*include "([^"]+)"', source.read_text(), re.MULTILINE)
    ]


def circle(edges: list[tuple[Path, Path]], unit: Callable[[Path], Path]) -> list[Path]:
    graph: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for source, header in edges:
        if unit(source) != unit(header):
            graph.add(unit(source), unit(header))
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def main(root: Path) -> int:
    edges = includes(root)
    circles = [circle(edges, lambda path: path.with_suffix("")), circle(edges, lambda path: path.parent)]
    for found in filter(None, circles):
        print("A circle of includes:", " -> ".join(map(str, found)), file=sys.stderr)
    return int(any(circles))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent))
