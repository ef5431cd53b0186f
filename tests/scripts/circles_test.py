#!/usr/bin/env python3
"""circles_test.py CMAKE: runs scripts/circles.py on small projects, with and without circles."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "circles.py"
CMAKE = sys.argv[1] if len(sys.argv) > 1 else "cmake"
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(made_up C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(made_up STATIC one/a.c one/b.c two/c.c)
target_include_directories(made_up PRIVATE .)
"""
SHARED = '#include "shared.h"\n'
ACYCLIC = {
    "CMakeLists.txt": PROJECT,
    "shared.h": "int a(void), b(void), c(void);\n",
    "one/a.h": "",
    "one/a.c": SHARED + "int a(void) { return b(); }\n",
    "one/b.c": SHARED + "int b(void) { return 1; }\n",
    "two/c.c": SHARED + "int c(void) { return b(); }\n",
}


def check(changes: dict[str, str], builds: bool = True) -> tuple[int, set[str]]:
    """The exit code, and the files that the circles pass through."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (ACYCLIC | changes).items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        build = f"{folder}/build"
        subprocess.run([CMAKE, "-S", folder, "-B", build], check=True, stdout=subprocess.DEVNULL)
        if builds:
            subprocess.run([CMAKE, "--build", build], check=True, stdout=subprocess.DEVNULL)
        done = subprocess.run([sys.executable, SCRIPT, build], capture_output=True, text=True)
    return done.returncode, {line.split()[0] for line in done.stderr.splitlines() if line.startswith("  ")}


class Circles(unittest.TestCase):
    def test_a_shared_header_alone_is_no_circle(self) -> None:
        self.assertEqual(check({}), (0, set()))

    def test_calls_through_a_shared_header(self) -> None:
        self.assertEqual(check({"one/b.c": SHARED + "int b(void) { return a(); }\n"}), (1, {"one/a.c", "one/b.c"}))

    def test_a_call_one_way_and_an_include_the_other(self) -> None:
        changed = '#include "one/a.h"\n' + ACYCLIC["one/b.c"]
        self.assertEqual(check({"one/b.c": changed}), (1, {"one/a.c", "one/b.c"}))

    def test_folders_in_a_circle_whose_modules_are_in_none(self) -> None:
        self.assertEqual(check({"one/a.c": SHARED + "int a(void) { return c(); }\n"}), (1, {"one/a.c", "two/c.c"}))

    def test_a_missing_object_file_is_no_pass(self) -> None:
        self.assertEqual(check({}, builds=False), (2, set()))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
