#!/bin/sh
# run.sh SECONDS JOBS [SAMPLE]...: fuzzes each parser for so long, so many at a time. Logs, corpora and findings
# go to build/fuzz/runs. Keep a finding as a case in tests/tuner/test_mutations.c.
set -eu
cd "$(dirname "$0")/../.."

if [ "$1" = --one ]; then
    runs=build/fuzz/runs/$3
    mkdir -p "$runs/corpus"
    cp "tests/samples/$3" "$runs/corpus/"
    gzip -c "tests/samples/$3" >"$runs/corpus/packed"
    result=clean
    FUZZ_SAMPLE=$3 build/fuzz/fuzz_parser "$runs/corpus" -max_total_time="$2" -max_len=4096 -rss_limit_mb=3072 -timeout=60 \
        -artifact_prefix="$runs/" >"$runs/log" 2>&1 || result="FAILED; see $runs/log"
    echo "$3: $result. $(tail -n 1 "$runs/log")"
    [ "$result" = clean ]
    exit
fi

seconds=$1 jobs=$2
shift 2
[ $# -gt 0 ] || set -- tests/samples/*
for sample; do basename "$sample"; done | xargs -n 1 -P "$jobs" tests/fuzz/run.sh --one "$seconds"
