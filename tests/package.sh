#!/bin/sh
# package.sh [--system]: builds a clone of this folder, installs it in both ways, removes the clone, and then uses
# what was installed. It also runs the README's commands in the clone. The Debian package is only unpacked, unless
# --system is given: then dpkg installs it, and removes it afterwards.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
as_root=$([ "$(id -u)" -eq 0 ] || echo sudo)
is_installed=false
trap 'if $is_installed; then $as_root dpkg --purge rocetune >/dev/null; fi; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "package.sh: $*" >&2
    exit 1
}

# What is not yet committed is tried too.
git init -q --bare origin.git
git --git-dir origin.git --work-tree "$source" add -A
git --git-dir origin.git --work-tree "$source" -c user.name=test -c user.email=test@localhost commit -qm Snapshot
git clone -q "file://$scratch/origin.git" clone
(
    cd clone
    CCACHE_BASEDIR=$PWD make package >/dev/null
    sed -n 's/^    \(build\/rocetune .*\)/\1/p' README.md >../readme.sh
    [ -s ../readme.sh ] || fail "the README has no commands"
    sh -e ../readme.sh >/dev/null
    cmake --install build --prefix "$scratch/first" >/dev/null
    cp build/rocetune_*.deb ../rocetune.deb
)
rm -rf clone origin.git
mv first prefix
dpkg-deb --extract rocetune.deb unpacked

# try_tuning PREFIX
try_tuning() (
    cd "$(mktemp -d "$scratch/work.XXXXXX")"
    "$1/bin/rocetune" tune "$1/share/rocetune/examples/collisions.yaml" | grep -q '^Verdict: change' ||
        fail "$1: tuning an example gave no advice"
    "$1/bin/rocetune" report --html report.html
    grep -q '<svg' report.html || fail "$1: the report has no plot"
)

# try_library PREFIX: the examples, built and run as docs/library.md says.
try_library() (
    cd "$(mktemp -d "$scratch/work.XXXXXX")"
    examples=$1/share/rocetune/examples
    scenario=$examples/collisions.yaml
    if [ "$1" != /usr ]; then
        PKG_CONFIG_PATH=$(dirname "$(find "$1" -name rocetune.pc)")
        export PKG_CONFIG_PATH CMAKE_PREFIX_PATH="$1" PYTHONPATH="$1/lib/python3/dist-packages"
    fi
    libdir=$(pkg-config --variable=libdir rocetune)
    flags=$(pkg-config --cflags --libs rocetune)

    exported=$(nm -D --defined-only "$libdir/librocetune.so")
    ! echo "$exported" | grep -v ' rocetune_' || fail "$1: the library exports more than its interface"
    ! ldd "$libdir/librocetune.so" | grep -E 'curl|sqlite|gsl|blas' || fail "$1: the library loads too much"

    # shellcheck disable=SC2086 # the flags are meant to be split
    cc -std=c99 -Wall -Wextra -pedantic -Werror "$examples/library/sweep.c" $flags -o sweep
    # shellcheck disable=SC2086
    c++ -std=c++11 -Wall -Wextra -pedantic -Werror -x c++ "$examples/library/sweep.c" $flags -o sweep++
    cmake -S "$examples/library" -B build >/dev/null
    cmake --build build >/dev/null

    LD_LIBRARY_PATH=$libdir ./sweep "$scenario" >pkg-config.txt
    LD_LIBRARY_PATH=$libdir ./sweep++ "$scenario" >c++.txt
    build/sweep "$scenario" >cmake.txt
    /usr/bin/python3 -B "$examples/library/sweep.py" "$scenario" >python.txt
    for way in c++ cmake python; do
        diff pkg-config.txt $way.txt || fail "$1: the example gives other numbers by $way"
    done
    time_us=$(simulated_us "$1" "$scenario" --set kmin=100KB --set kmax=400KB)
    grep -qF "kmax 400 KB: $time_us us" python.txt || fail "$1: the example does not give the program's $time_us us"

    /usr/bin/python3 -B "$examples/library/with_optuna.py" "$scenario" --trials 20 >optuna.txt
    # shellcheck disable=SC2046 # likewise
    time_us=$(simulated_us "$1" "$scenario" --seed 5 $(grep -e '^--set' optuna.txt))
    grep -q "^On new seeds: $time_us us .* within" optuna.txt || fail "$1: Optuna gave $(cat optuna.txt)"
)

# simulated_us PREFIX SCENARIO OPTION...: the program's iteration time over four seeds.
simulated_us() {
    program=$1/bin/rocetune
    shift
    "$program" simulate "$@" --seeds 4 --json |
        /usr/bin/python3 -c 'import json, sys; print(format(json.load(sys.stdin)["iteration_time_us"], ".1f"))'
}

# completions PREFIX WORD...: of the last word.
completions() {
    # shellcheck disable=SC2016 # bash expands them
    PATH=$1/bin:$PATH bash -c '. "$1/share/bash-completion/completions/rocetune"; COMP_WORDS=(rocetune "${@:2}")
        COMP_CWORD=$(($# - 1)); _rocetune rocetune "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"' - "$@"
}

for prefix in "$scratch/prefix" "$scratch/unpacked/usr"; do
    gzip -dc "$prefix/share/man/man1/rocetune.1.gz" | groff -man -Tascii -P-cbou -ww >manual.txt 2>warnings.txt
    [ ! -s warnings.txt ] || fail "$(cat warnings.txt)"
    for part in 'rocetune adapt replay' 'rocetune calibrate SCENARIO' '--html FILE' '130 interrupted'; do
        grep -q -e "$part" manual.txt || fail "the manual page lacks '$part'"
    done
    found="$(completions "$prefix" re); $(completions "$prefix" adapt s); $(completions "$prefix" adapt train --d)"
    found="$found; $(completions "$prefix" export --format n); $(completions "$prefix" tune --db '')"
    [ "$found" = "resume report; serve; --db; nvue nxos ns3; " ] || fail "completion gave '$found'"
done

packaged=$scratch/unpacked/usr
if [ "${1-}" = --system ]; then
    ! dpkg -s rocetune >/dev/null 2>&1 || fail "rocetune is installed already, and would be replaced"
    is_installed=true
    $as_root dpkg --install rocetune.deb >/dev/null
    packaged=/usr
fi
for prefix in "$scratch/prefix" "$packaged"; do
    try_tuning "$prefix"
    try_library "$prefix"
done
echo "The installed program and library work."
