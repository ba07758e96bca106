#!/usr/bin/env python3
"""Times every command as a whole process as the data grows, and then each method and energy. It needs numpy."""
import itertools
import json
import pathlib
import subprocess
import tempfile

import numpy as np
from timing import ROOT, seconds_and_peak

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = pathlib.Path(SCRATCH.name)
NAMES = (FOLDER / str(n) for n in itertools.count())
INPUTS = 10


def table(rows, outputs):
    """Returns an archive of smooth made-up functions."""
    random, path = np.random.default_rng(rows), next(NAMES).with_suffix(".npz")
    x = random.uniform(-1, 1, (rows, INPUTS)).astype("f4")
    np.savez(path, x=x, y=np.sin(2 * x[:, :1] * x[:, 1:2] + np.linspace(0, 6, outputs, dtype="f4") * (1 + x[:, 2:3] / 4)) + x[:, 3:4])
    return path


def cost(*words, suffix=None):
    out = [] if suffix is None else ["--out", next(NAMES).with_suffix(suffix)]
    return seconds_and_peak(FOLDER / "sounder", *words, *out)


def commands(rows, outputs):
    data, run, onnx = table(rows, outputs), next(NAMES), next(NAMES).with_suffix(".onnx")
    return {
        "inspect": cost("inspect", data),
        "train": cost("train", data, "--out", run),
        "train --workers 2": cost("train", data, "--workers=2", suffix=""),
        "eval": cost("eval", run, data),
        "predict": cost("predict", run, data, suffix=".npy"),
        "invert, 1000 points": cost("invert", run, "--want=y1=0.3", "--count=1000", suffix=".csv"),
        "report": cost("report", run, suffix=".html"),
        "export": cost("export", run, "--format=onnx", "--out", onnx),
        "import": cost("import", onnx, suffix=""),
    }


def round_milliseconds(data, flags):
    done = subprocess.run([FOLDER / "sounder", "train", data, "--hidden=32,32", "--time=1s", "--json", "--out", next(NAMES), *flags.split()],
                          check=True, capture_output=True)
    summary = json.loads(done.stdout)
    return 1000 * summary["seconds"] / summary["rounds"]


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


subprocess.run(["go", "build", "-o", FOLDER / "sounder", "./cmd/sounder"], cwd=ROOT, check=True)
SIZES = (100, 1), (5000, 1), (50_000, 1), (500_000, 1), (5000, 1500), (50_000, 1500)
columns = [commands(*size) for size in SIZES]
row("rows x outputs", *(f"{rows:,} x {outputs}" for rows, outputs in SIZES))
row(*["---"] * (len(SIZES) + 1))
for name in columns[0]:
    row(name, *("{:.2f} s, {:.0f} MB".format(*column[name]) for column in columns))

print()
DATA = table(5000, 1), table(5000, 1500)
row("a round", "10-32-32-1", "10-32-32-1500")
row(*["---"] * 3)
for flags in "", "--jitter 5%", "--loss absolute", "--loss huber", "--bits 4", "--method backprop", "--method classic", "--loss worst":
    row(f"`{flags}`" if flags else "default", *(f"{round_milliseconds(data, flags):.3g} ms" for data in DATA))
