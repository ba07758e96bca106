#!/usr/bin/env python3
"""Runs query campaigns on the sonar simulator beside random sampling at the same budget.

usage: sonar-queries.py [SEEDS]      (sounder must be on PATH)
"""
import json
import pathlib
import random
import statistics
import subprocess
import sys
import tempfile

BUDGET = 200
BOUNDS = {"source_depth": (5, 200), "frequency": (1000, 5000), "wind_speed": (0, 15), "grain_size": (0.01, 0.5), "floor_middle": (100, 500)}
LOSS = "sounder simulate --oracle --threads 1 --cells loss_8000_62.5"
HEARD = LOSS + """ | awk 'NR == 1 { print "heard"; next } { print ($1 < 75 ? "yes" : "no") }'"""
TASKS = [
    ("Is the loss under 75 dB? Per cent wrong", HEARD, ["--classify"], lambda scores: 100 * (1 - scores["accuracy"])),
    ("The loss itself. RMS error in dB", LOSS, [], lambda scores: scores["rms"]),
]


def output(command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_file(path, oracle):
    """Asks the oracle at 2000 random points that no campaign sees."""
    draw = random.Random(0).uniform
    rows = [",".join(BOUNDS)] + [",".join(f"{draw(*ends):.6g}" for ends in BOUNDS.values()) for _ in range(2000)]
    answers = output(oracle, shell=True, input="\n".join(rows) + "\n").splitlines()
    path.write_text("".join(f"{row},{answer}\n" for row, answer in zip(rows, answers)))
    return path


def campaign(run, oracle, flags, test):
    bounds = [f"--bound={name}={low}:{high}" for name, (low, high) in BOUNDS.items()]
    output(["sounder", "query", "run", "--oracle", oracle, *bounds, f"--budget={BUDGET}", "--batch=100", "--threads=1", "--out", run, *flags])
    return json.loads(output(["sounder", "eval", run, test, "--json"]))


def main(seeds):
    for title, oracle, flags, error in TASKS:
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            test = test_file(folder / "test.csv", oracle)
            errors = {strategy: [error(campaign(folder / f"{strategy}{seed}", oracle, [*flags, f"--strategy={strategy}", f"--seed={seed}"], test))
                                 for seed in range(1, seeds + 1)] for strategy in ("boundary", "random")}
        print(title)
        for strategy, values in errors.items():
            print(f"  {strategy:8}  median {statistics.median(values):.2f}, from {min(values):.2f} to {max(values):.2f}")
        print(f"  queries win from {sum(a < b for a, b in zip(*errors.values()))} of {seeds} seeds", flush=True)


main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
