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
    make package >/dev/null
    sed -n 's/^    \(build\/rocetune .*\)/\1/p' README.md >../readme.sh
    [ -s ../readme.sh ] || fail "the README has no commands"
    sh -e ../readme.sh >/dev/null
    cmake --install build --prefix "$scratch/prefix" >/dev/null
    cp build/rocetune_*.deb ../rocetune.deb
)
rm -rf clone origin.git
dpkg-deb --extract rocetune.deb unpacked

# try_tuning PREFIX
try_tuning() (
    cd "$(mktemp -d "$scratch/work.XXXXXX")"
    "$1/bin/rocetune" tune "$1/share/rocetune/examples/collisions.yaml" | grep -q '^Verdict: change' ||
        fail "$1: tuning an example gave no advice"
    "$1/bin/rocetune" report --html report.html
    grep -q '<svg' report.html || fail "$1: the report has no plot"
)

# completions PREFIX WORD...: of the last word.
completions() {
    # shellcheck disable=SC2016 # bash expands them
    PATH=$1/bin:$PATH bash -c '. "$1/share/bash-completion/completions/rocetune"; COMP_WORDS=(rocetune "${@:2}")
        COMP_CWORD=$(($# - 1)); _rocetune rocetune "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"' - "$@"
}

for prefix in "$scratch/prefix" "$scratch/unpacked/usr"; do
    try_tuning "$prefix"
    gzip -dc "$prefix/share/man/man1/rocetune.1.gz" | groff -man -Tascii -P-cbou -ww >manual.txt 2>warnings.txt
    [ ! -s warnings.txt ] || fail "$(cat warnings.txt)"
    for part in 'rocetune adapt replay' 'rocetune calibrate SCENARIO' '--html FILE' '130 interrupted'; do
        grep -q -e "$part" manual.txt || fail "the manual page lacks '$part'"
    done
    found="$(completions "$prefix" re); $(completions "$prefix" adapt s); $(completions "$prefix" adapt train --d)"
    found="$found; $(completions "$prefix" export --format n); $(completions "$prefix" tune --db '')"
    [ "$found" = "resume report; serve; --db; nvue nxos ns3; " ] || fail "completion gave '$found'"
done

if [ "${1-}" = --system ]; then
    ! dpkg -s rocetune >/dev/null 2>&1 || fail "rocetune is installed already, and would be replaced"
    is_installed=true
    $as_root dpkg --install rocetune.deb >/dev/null
    try_tuning /usr
fi
echo "The installed program works."
