#!/usr/bin/env python3
"""circles.py BUILD_FOLDER: fails if modules, or folders, depend on each other in a circle.

A module is a C file with its header. It depends on the headers that it includes, and on the files that
define the functions and data that it uses. Those come from the build's object files, so a header that
declares another file's functions hides nothing.
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple


class Use(NamedTuple):
    user: Path
    used: Path
    how: str


def object_files(build: Path, root: Path) -> Iterator[tuple[Path, Path]]:
    """Each source of the product, from the root, with its object file."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
        if source.is_relative_to(root) and not any(source.is_relative_to(no) for no in (build, root / "tests")):
            yield source.relative_to(root), Path(entry["directory"], words[words.index("-o") + 1])


def includes(root: Path, sources: list[Path]) -> Iterator[Use]:
    waiting, seen = list(sources), set(sources)
    for source in waiting:
        for header in map(Path, re.findall(r'^#\s*include "([^"]+)"', (root / source).read_text(), re.MULTILINE)):
            if (root / header).exists():
                yield Use(source, header, f"includes {header}")
                if header not in seen:
                    seen.add(header)
                    waiting.append(header)


def symbols(compiled: Path, which: str) -> list[str]:
    command = ["nm", "--extern-only", "--portability", which, str(compiled)]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [line.split()[0] for line in listing.splitlines()]


def references(objects: list[tuple[Path, Path]]) -> Iterator[Use]:
    homes = {name: source for source, compiled in objects for name in symbols(compiled, "--defined-only")}
    for source, compiled in objects:
        for name in symbols(compiled, "--undefined-only"):
            if name in homes:
                yield Use(source, homes[name], f"uses {name} of {homes[name]}")


def circles(uses: list[Use], unit: Callable[[Path], Path]) -> Iterator[list[Use]]:
    """A shortest circle through each unit that is on one, unless an earlier circle has it."""
    graph: dict[Path, dict[Path, Use]] = {}
    for use in uses:
        if unit(use.user) != unit(use.used):
            graph.setdefault(unit(use.user), {}).setdefault(unit(use.used), use)
    shown: set[Path] = set()
    for start in sorted(graph):
        ways: dict[Path, list[Use]] = {}
        waiting = [start]
        for here in waiting:
            for there, use in graph.get(here, {}).items():
                if there not in ways and start not in ways:
                    ways[there] = ways.get(here, []) + [use]
                    waiting.append(there)
        if start in ways and start not in shown:
            shown.update(unit(use.user) for use in ways[start])
            yield ways[start]


def main(build: Path) -> int:
    home = re.search(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    if not home:
        raise FileNotFoundError(f"{build} names no source folder")
    root = Path(home[1]).resolve()
    objects = list(object_files(build, root))
    uses = [*references(objects), *includes(root, [source for source, _ in objects])]
    units: dict[str, Callable[[Path], Path]] = {
        "modules": lambda path: path.with_suffix(""),
        "folders": lambda path: path.parent,
    }
    found = [(kind, circle) for kind, unit in units.items() for circle in circles(uses, unit)]
    for kind, circle in found:
        print(f"A circle of {kind}:", *(f"  {use.user} {use.how}" for use in circle), sep="\n", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    try:
        if len(sys.argv) == 2:
            sys.exit(main(Path(sys.argv[1]).resolve()))
        print(__doc__, file=sys.stderr)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"circles.py: {error}; build everything first", file=sys.stderr)
    sys.exit(2)
