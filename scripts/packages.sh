#!/bin/sh
# packages.sh GROUP...: makes sure that the packages of those groups are there. On Debian and Ubuntu it
# installs what is missing; elsewhere it lists that and stops.
set -eu

# group, Debian package, and a command that succeeds if the package or its like is installed
NEEDS='
build gcc                    command -v cc
build libc6-dev              has_header stdio.h
build cmake                  command -v cmake
build pkg-config             command -v pkg-config
build libyaml-dev            pkg-config --exists yaml-0.1
build libjansson-dev         pkg-config --exists jansson
build libyajl-dev            pkg-config --exists yajl
build libcsv-dev             has_header csv.h
build libgraphviz-dev        pkg-config --exists libcgraph
build libprotobuf-c-dev      pkg-config --exists libprotobuf-c
build protobuf-c-compiler    command -v protoc-c
build zlib1g-dev             pkg-config --exists zlib
build libsqlite3-dev         pkg-config --exists sqlite3
build libnlopt-dev           pkg-config --exists nlopt
build libgsl-dev             pkg-config --exists gsl
build libopenblas-serial-dev pkg-config --exists openblas
build libcurl4-openssl-dev   pkg-config --exists libcurl
build libexpat1-dev          pkg-config --exists expat
test  libcmocka-dev          pkg-config --exists cmocka
test  libopenmpi-dev         command -v mpicc
test  openmpi-bin            command -v mpirun
test  python3                command -v python3
test  locales                test -e /usr/share/i18n/locales/de_DE
test  openssl                command -v openssl
test  python3-pyeapi         /usr/bin/python3 -c "import pyeapi"
test  libyang2-tools         command -v yanglint
test  shellcheck             command -v shellcheck
test  chromium               command -v chromium || command -v chromium-browser
test  fonts-dejavu-core      fc-list : file | grep -q .
package dpkg-dev             command -v dpkg-shlibdeps
package file                 command -v file
package libopenblas0         dpkg -s libopenblas0
package groff-base           command -v groff
package g++                  command -v c++
package python3-optuna       test -d /usr/lib/python3/dist-packages/optuna
package git                  command -v git
ci    ccache                 command -v ccache
fuzz  clang                  command -v clang
fuzz  libclang-rt-dev        has_fuzzer
lint  clang-format           command -v clang-format
lint  clang-tidy             command -v clang-tidy
lint  flake8                 flake8 --version
lint  mypy                   mypy --version
'

has_header() {
    echo "#include <$1>" | cc -E -
}

has_fuzzer() {
    ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*
}

missing=$(echo "$NEEDS" | while read -r group package probe; do
    case " $* " in
    *" $group "*) eval "$probe" </dev/null >/dev/null 2>&1 || printf ' %s' "$package" ;;
    esac
done)
[ -n "$missing" ] || exit 0

echo "Missing packages:$missing" >&2
if ! command -v apt-get >/dev/null; then
    echo "Those are Debian's names. Install your system's equivalents, and run make again." >&2
    exit 1
fi
as_root=
if [ "$(id -u)" -ne 0 ]; then
    as_root=sudo
    if ! command -v sudo >/dev/null; then
        echo "As root, run: apt-get install$missing" >&2
        exit 1
    fi
fi
echo "Installing them with ${as_root:+sudo }apt-get." >&2
$as_root apt-get update -qq || echo "Some package lists could not be updated; trying with those at hand." >&2
# shellcheck disable=SC2086 # the list is meant to be split
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
