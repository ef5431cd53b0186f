#!/bin/sh
# lint.sh JOBS: every linter on every source file, after `make test-programs`.
# lint.sh --format: reformats the C files instead.
set -eu
cd "$(dirname "$0")/.."

sources() {
    find . \( -path ./build -o -path ./.git \) -prune -o -name "$1" -print0
}

if [ "$1" = --format ]; then
    sources '*.[ch]' | xargs -0 clang-format -i
    exit
fi
sources '*.[ch]' | xargs -0 clang-format --dry-run --Werror
sources '*.sh' | xargs -0 shellcheck .ci/run packaging/completion.bash
sources '*.py' | xargs -0 flake8
# Without site packages, the result does not depend on which Optuna, if any, is installed.
mypy --strict --cache-dir build/mypy --no-site-packages --ignore-missing-imports \
    examples/library examples/practice scripts tests/bench tests/scripts tests/tuner/library tuner/library/python/rocetune

# The analyser gives up on a function after so many steps. Its own default, 225000, takes four times as long.
nodes=${ANALYSER_NODES:-30000}
# One file each: with more, the analyser of version 14 loses track of va_start.
sources '*.c' | xargs -0 -n 1 -P "$1" clang-tidy -p build --quiet --extra-arg=-fno-caret-diagnostics \
    --extra-arg=-Wno-ignored-optimization-argument \
    --extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang --extra-arg="max-nodes=$nodes"
scripts/circles.py build
echo "Lint passed."
