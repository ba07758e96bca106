#!/usr/bin/env python3
"""Trains the sonar network with Sounder and with tuned AdamW in JAX and PyTorch, in turns.

usage: headline.py [speed] [jitter] [accuracy] [classic] [unseen] [kernel]      (default: all, in about ten minutes)
SOUNDER_SHARED names the folder with data/sonar and peers/adam.py. Run it with a Python that has jax, optax and torch.
"""
import itertools
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile

from timing import ROOT

SHARED = pathlib.Path(os.environ.get("SOUNDER_SHARED") or sys.exit(__doc__))
SONAR = SHARED / "data/sonar/train.npz", SHARED / "data/sonar/test.npz"
SCRATCH = tempfile.TemporaryDirectory()
SOUNDER = pathlib.Path(SCRATCH.name, "sounder")
RUNS = (pathlib.Path(SCRATCH.name, str(n)) for n in itertools.count())
COLUMNS = "test RMS, dB", "test energy", "training, s", "process, s", "memory, MB"


def measured(*command):
    """Returns what a command printed as JSON, its seconds and its peak megabytes."""
    done = subprocess.run(["time", "-f", "%e %M", *command], check=True, capture_output=True, text=True)
    elapsed, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return json.loads(done.stdout), elapsed, kilobytes / 1000


def sounder(flags, data=SONAR):
    def once(seed):
        out, *cost = measured(SOUNDER, "train", data[0], "--test", data[1], "--out", next(RUNS), "--json", f"--seed={seed}", *flags.split())
        return out["test"]["rms"], out["test"]["energy"], out["seconds"], *cost
    return f"Sounder `{flags}`" if flags else "Sounder", once


def peer(name, settings, data=SONAR):
    def once(_):
        out, *cost = measured(sys.executable, SHARED / "peers/adam.py", name.lower().removeprefix("py"), *data, *settings.split())
        return out["test_rms"], out["test_energy"], out["seconds"], *cost
    return f"{name} `{settings}`", once


def compare(title, rounds, *sides):
    """Prints each side's medians, and the first side's times as shares of each other's."""
    runs = zip(*[[once(seed) for _, once in sides] for seed in range(1, rounds + 1)])
    print(f"\n| {title}, {rounds} runs | {' | '.join(COLUMNS)} | worst RMS |\n|{' --- |' * (len(COLUMNS) + 2)}")
    medians = []
    for (name, _), figures in zip(sides, runs):
        medians.append([statistics.median(column) for column in zip(*figures)])
        print("| {} | {:.3f} | {:.2f} | {:.2f} | {:.2f} | {:.0f} | {:.3f} |".format(name, *medians[-1], max(figures)[0]))
    ours = medians[0]
    for (name, _), theirs in zip(sides, medians):
        if not name.startswith("Sounder"):
            print(f"Against {name}: training {ours[2] / theirs[2]:.2f}, process {ours[3] / theirs[3]:.2f}, "
                  f"process over their loop {ours[3] / theirs[2]:.2f}")
    sys.stdout.flush()


def speed():
    compare("Sonar", 7, sounder("--effort quick"), peer("JAX", "50 64 .02 .05"), peer("PyTorch", "80 64 .01 .05"))


def jitter():
    settings = "80 64 .01 .05 .05"
    compare("5% jitter", 3, sounder("--effort quick --jitter 5%"), peer("JAX", settings), peer("PyTorch", settings))


def accuracy():
    compare("Sonar", 5, sounder(""), sounder("--workers 2"), sounder("--effort best"))


def classic():
    compare("Sonar", 1, sounder("--method classic --time 60s"))


def unseen():
    """Nothing was tuned on these sets."""
    for rows, seed in (5000, 31), (5000, 41), (1500, 51):
        data = [next(RUNS).with_suffix(".npz") for _ in range(2)]
        for path, count, offset in zip(data, (rows, 2000), (0, 1)):
            measured(SOUNDER, "simulate", f"--rows={count}", f"--seed={seed + offset}", "--out", path, "--json")
        compare(f"{rows} scenes of seed {seed}", 3, sounder("--effort quick", data), sounder("", data), peer("JAX", "50 64 .02 .05", data))


def kernel():
    subprocess.run(["go", "test", "-run=none", "-bench=Products", "./pkg/internal/kernel"], cwd=ROOT, check=True)


PARTS = {part.__name__: part for part in (speed, jitter, accuracy, classic, unseen, kernel)}
for setting in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # either slows PyTorch down
    os.environ.pop(setting, None)
subprocess.run(["go", "build", "-o", SOUNDER, "./cmd/sounder"], cwd=ROOT, check=True)
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
