"""Times prediction through the library and the command, beside onnxruntime on the same model.

Usage: SOUNDER_SHARED=... python scripts/bench/predict.py
"""
import os
import pathlib
import sys
import tempfile

import numpy as np
import onnxruntime

from timing import build, go_seconds, medians, run, seconds

ONNX_COMMAND = """
import sys, numpy as np, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1])
np.save(sys.argv[3], session.run(None, {session.get_inputs()[0].name: np.load(sys.argv[2])["x"].astype("f4")})[0])
"""


def library(tests, model, exported, x):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported, options)
    for rows, times in (1, 2000), (1000, 20):
        feed = {session.get_inputs()[0].name: x[:rows]}
        own, peer = medians(lambda: go_seconds(tests, f"Predictor/^{rows}$", "0.1s", SOUNDER_BENCH_MODEL=str(model))[0],
                            lambda: seconds(lambda: session.run(None, feed), times))
        print(f"  library, one core, {rows} rows: Sounder {1e6 * own:.1f} us, onnxruntime {1e6 * peer:.1f} us", flush=True)


def command(folder, sounder, model, exported, x):
    data, out = folder / "x.npz", folder / "y.npy"
    for rows in 1, len(x):
        np.savez(data, x=x[:rows])
        own, peer = medians(lambda: seconds(lambda: run(sounder, "predict", model, data, "--out", out)),
                            lambda: seconds(lambda: run(sys.executable, "-c", ONNX_COMMAND, exported, data, out)), rounds=5)
        print(f"  whole process, {rows} rows: Sounder {1000 * own:.0f} ms, Python with onnxruntime {1000 * peer:.0f} ms", flush=True)


def main():
    sonar = pathlib.Path(os.environ["SOUNDER_SHARED"]) / "data" / "sonar"
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        sounder, tests = build(folder, "./pkg/predict")
        x = np.random.default_rng(0).normal(size=(300_000, 12)).astype("f4")
        np.savez(small := folder / "small.npz", x=x[:5000], y=np.sin(x[:5000]).sum(axis=1))
        test = dict(np.load(sonar / "test.npz"))
        for label, data, hidden, x in ("12-64-64-1", small, "64,64", x), ("28-40-50-50-1500", sonar / "train.npz", "40,50,50", test["x"].astype("f4")):
            model, exported = folder / label / "model.json", folder / f"{label}.onnx"
            run(sounder, "train", data, "--hidden", hidden, "--rounds", "20", "--out", model.parent)
            run(sounder, "export", model, "--format", "onnx", "--out", exported)
            print(label)
            library(tests, model, exported, x)
            command(folder, sounder, model, exported, x)
        np.savez(plain := folder / "plain.npz", **test)
        times = medians(*[lambda arguments=arguments: seconds(lambda: run(sounder, *arguments))
                          for arguments in (["--help"], ["eval", model, sonar / "test.npz"], ["eval", model, plain])],
                        lambda: seconds(lambda: np.load(sonar / "test.npz")["y"]), rounds=9)
        print("start-up {:.0f} ms; eval of the sonar test set {:.0f} ms, or {:.0f} ms uncompressed; NumPy only loads it in {:.0f} ms".format(*[1000 * t for t in times]))


main()
