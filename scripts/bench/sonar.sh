#!/usr/bin/env bash
# Measures the sonar simulator's accuracy and speed, a network's speed beside it, and the demo.
# The whole comparison with Bellhop needs SOUNDER_SHARED. Without it, only the ten maps in testdata are compared.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go build -o "$scratch/sounder" ./cmd/sounder
go test ./pkg/sonar -v -run 'Bellhop|WholeReference' | grep median
go test ./pkg/sonar -run none -bench Surrogate -benchtime 8x -count 5 | grep ratio
cd "$scratch"
./sounder demo sonar 2>/dev/null | grep -E 'Wrote [0-9]|Trained|Test rows|Done'
