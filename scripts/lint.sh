#!/bin/sh
# lint.sh JOBS: every linter on every source file. lint.sh --format: reformats the C files instead.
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
for folder in tests/bench examples/practice; do
    mypy --strict --cache-dir build/mypy --ignore-missing-imports $folder
done
# One file each: with more, the analyser of version 14 loses track of va_start.
sources '*.c' | xargs -0 -n 1 -P "$1" clang-tidy -p build/test --quiet --extra-arg=-fno-caret-diagnostics
echo "Lint passed."
