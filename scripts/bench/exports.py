"""Trains on every public table, and runs both exports beside `sounder predict`. It needs onnxruntime and gcc.

    SOUNDER_SHARED=DIR python scripts/bench/exports.py [SOUNDER]
"""
import io
import json
import os
import subprocess
import sys
import tempfile
import warnings

import numpy as np
import onnxruntime
from public_tables import tables

SOUNDER = sys.argv[1] if len(sys.argv) > 1 else "sounder"
# A cell of a map may be inactive in every row.
warnings.simplefilter("ignore", RuntimeWarning)


def run(*words, **how):
    return subprocess.run(words, check=True, capture_output=True, text=True, **how).stdout


def encoded(table, names):
    """Lays out the table as an export's inputs, whose names are a column's or column=category."""
    def column(name):
        if name in table:
            return table[name]
        source, level = name.split("=")
        return (table[source] == level).astype(float).where(table[source].notna())
    return np.stack([column(name) for name in names], axis=1).astype(np.float32)


def compare(name, data, inputs, *flags):
    run(SOUNDER, "train", data, *flags, "--out", name)
    run(SOUNDER, "predict", name, data, "--out", "want.npy")
    run(SOUNDER, "export", name, "--out", "model.c")
    run("gcc", "-O2", "-DMODEL_MAIN", "model.c", "-o", "model", "-lm")
    x = inputs(json.loads(run(SOUNDER, "export", name, "--out", "model.onnx", "--json"))["inputs"])
    text = io.StringIO()
    np.savetxt(text, x, fmt="%.9g")
    want = np.load("want.npy").reshape(len(x), -1)
    spread = np.nanstd(want, axis=0)
    # A few rows can agree so closely that one float32 step is a large share of their spread.
    varies = (spread > 0) & (np.isfinite(want).sum(axis=0) >= 10)
    gaps = []
    for got in (onnxruntime.InferenceSession("model.onnx").run(None, {"inputs": x})[0],
                np.loadtxt(io.StringIO(run("./model", input=text.getvalue())), delimiter=",", ndmin=2)):
        assert np.array_equal(np.isnan(got), np.isnan(want))
        gaps.append(np.nanmax(abs(got - want)[:, varies] / spread[varies]))
    print(f"| {name} | {gaps[0]:.1e} | {gaps[1]:.1e} |", flush=True)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    print("| model | ONNX | C |\n| --- | --- | --- |")
    for name, table, targets in tables():
        table.to_csv("data.csv", index=False)
        compare(name, "data.csv", lambda names: encoded(table, names), "--target", ",".join(targets))
    run(SOUNDER, "simulate", "--rows", "300", "--out", "sea.npz")
    compare("maps", "sea.npz", lambda _: np.load("sea.npz")["x"].astype(np.float32), "--active", "sonar", "--effort", "quick")
