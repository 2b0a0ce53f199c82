#!/bin/sh
# Run this in CI, on a machine that has the program below. Keep results.xml as the test report, summary.md for the
# pull request, and failures/ when it fails.
set -eu
cd "$(dirname "$0")"

program=retick

"$program" check --junit results.xml --summary summary.md --out failures
for scenario in scenarios/*.toml; do
    "$program" bench "$scenario" --golden golden --runs 1
done
