#!/bin/bash
# Times inversion and one circle campaign as whole processes, and counts evaluations under each rule.
# Usage: scripts/bench/invert.sh, with sounder on PATH.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# median NAME COMMAND... prints the middle of five times.
median() {
	local name=$1 TIMEFORMAT=%R
	shift
	for _ in 1 2 3 4 5; do
		rm -rf scratch
		{ time "$@" >/dev/null 2>&1; } 2>&1
	done | sort -n | sed -n "3s/.*/$name: & s/p"
}

cat >oracle.sh <<'END'
awk -F, 'function normal() { return sqrt(-2*log(1-rand()))*cos(6.283185*rand()) }
NR == 1 { print "inside"; next }
{ srand(($1+2)*1e8 + ($2+2)*1e4); print (($1 + 0.2236*normal())^2 + ($2 + 0.2236*normal())^2 < 1) }'
END
campaign=(sounder query run --oracle 'sh oracle.sh' --bound x=-2:2 --bound y=-2:2 --classify --budget 150)
median "circle campaign" "${campaign[@]}" --out scratch
median "circle campaign, jittered energy" "${campaign[@]}" --jitter 0.2236 --out scratch

"${campaign[@]}" --out committee >/dev/null 2>&1
"${campaign[@]}" --strategy paper --method classic --activation sigmoid --loss squared --hidden 8 --penalty 0 --out sigmoid >/dev/null 2>&1
for run in committee sigmoid; do
	for count in 100000 1000000; do
		median "$run, $count boundary points" sounder invert $run --boundary --count $count --out points.csv
	done
	for level in 0.5 0.9; do
		for rule in halving paper safeguarded; do
			echo -n "$run, level $level, $rule: "
			sounder invert $run --want inside=$level --count 10000 --rule $rule --out points.csv --json | grep -o '"evaluations_per_point":[0-9.]*'
		done
	done
done
