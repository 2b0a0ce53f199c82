#!/bin/sh
# Run this in CI, on a machine with retick installed. Keep results.xml as the test report, and failures/ when it fails.
set -eu
cd "$(dirname "$0")"

retick check --junit results.xml --out failures
for scenario in scenarios/*.toml; do
    retick bench "$scenario" --golden golden --runs 1
done
