#!/bin/sh
# Every benchmark behind docs/validation.md.
# OPTUNA_PYTHON names a Python that has optuna, scipy and torch.
cd "$(dirname "$0")" || exit
export PYTHONDONTWRITEBYTECODE=1
result=0

measure() {
    printf '\n== %s\n' "$*"
    "$@" || result=1
}

for engine in fluid packet; do
    measure python3 fidelity.py $engine
    measure python3 speed.py $engine
done
for mode in long jobs studies largest; do
    measure python3 speed.py $mode
done
measure python3 hardware.py
measure python3 published.py
measure python3 acceleration.py
measure python3 engines.py
for part in growth cores ordinary; do
    measure python3 scaling.py $part
done
measure python3 advice.py
measure python3 steps.py
measure python3 causes.py
measure python3 examples.py
measure python3 together.py
measure python3 mechanisms.py
measure python3 adapting.py
measure python3 files.py
measure python3 push.py
for part in verify devices search; do
    measure python3 proving.py $part
done
if "${OPTUNA_PYTHON:=python3}" -c 'import optuna, scipy, torch' 2>/dev/null; then
    measure "$OPTUNA_PYTHON" optimisers.py
else
    printf '\nSkipped the comparison with Optuna: set OPTUNA_PYTHON to a Python with optuna, scipy and torch.\n'
fi
exit $result
