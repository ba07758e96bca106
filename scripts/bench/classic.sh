#!/usr/bin/env bash
# Classic search on the sonar data: its error after 60 s, and how it scales. It needs sounder on PATH.
set -euo pipefail
data=${SOUNDER_SHARED:?set it to the folder that holds data/sonar}/data/sonar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

classic() {
	rm -rf "$work/run"
	sounder train "$data/train.npz" --method classic --out "$work/run" "$@" 2>/dev/null | grep -E '^(Trained|Test rows)' | sed 's/, and saved.*//'
}

classic --time 60s --threads 2 --test "$data/test.npz"
for _ in 1 2 3; do
	for where in '--threads 1' '--threads 2' '--workers 1 --threads 1' '--workers 2 --min-workers 2 --threads 1'; do
		# shellcheck disable=SC2086
		echo "$where: $(classic --rounds 400 $where)"
	done
done
