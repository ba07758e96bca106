"""Checks each ONNX file in a directory, and runs it on rows.txt there, into a text file beside it."""
import pathlib
import sys

import numpy as np
import onnx
import onnxruntime

folder = pathlib.Path(sys.argv[1])
rows = np.loadtxt(folder / "rows.txt", dtype=np.float32)
for path in folder.glob("*.onnx"):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    (only,) = session.get_inputs()
    np.savetxt(path.with_suffix(".txt"), session.run(None, {only.name: rows})[0], fmt="%.9g")
