"""Times the loading of each file format beside pandas, pyarrow and NumPy, and then of a 1 GB CSV file.

Usage: python scripts/bench/tables.py [formats] [large]
"""
import gzip
import pathlib
import sys
import tempfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from timing import build, go_seconds, medians, run, seconds, seconds_and_peak

COLUMNS = 20


def table(values):
    return pa.table({f"c{i}": column for i, column in enumerate(values.T)})


def load_archive(path):
    with np.load(path) as archive:
        return [archive[name].astype("f4", copy=False) for name in "xy"]


def files(folder, values):
    """Yields each format's name, its file, and the peers that read it."""
    text = {"pandas": pd.read_csv, "pyarrow": pa.csv.read_csv}
    pa.csv.write_csv(table(values.round(5)), path := folder / "short.csv")
    yield "CSV, 5 decimals", path, text
    (packed := folder / "short.csv.gz").write_bytes(gzip.compress(path.read_bytes(), 1))
    yield "the same, gzipped", packed, text
    pa.csv.write_csv(table(values), path := folder / "long.csv")
    yield "CSV, 17 digits", path, text
    pa.parquet.write_table(table(values), path := folder / "t.parquet")
    yield "Parquet", path, {"pandas": pd.read_parquet, "pyarrow": pa.parquet.read_table}
    np.save(path := folder / "t.npy", values)
    yield "npy", path, {"NumPy": lambda path: np.load(path).astype("f4")}
    for name, save in ("npz", np.savez), ("npz, compressed", np.savez_compressed):
        save(path := folder / "t.npz", x=values[:, :-1], y=values[:, -1])
        yield name, path, {"NumPy": load_archive}
    pd.DataFrame(values[:5000]).add_prefix("c").to_excel(path := folder / "t.xlsx", index=False)
    yield "xlsx, 5000 rows", path, {"pandas": pd.read_excel}


def formats(folder, tests, values):
    for name, path, peers in files(folder, values):
        own, *others = medians(lambda: go_seconds(tests, "Open", "1x", SOUNDER_BENCH_FILE=str(path))[0],
                               *[lambda read=read: seconds(lambda: read(path)) for read in peers.values()])
        beside = ", ".join(f"{peer} {1000 * taken:.0f} ms" for peer, taken in zip(peers, others))
        print(f"{name:18} {path.stat().st_size / 1e6:5.1f} MB  Sounder {1000 * own:4.0f} ms  {beside}", flush=True)


def large(folder, sounder, values):
    pa.csv.write_csv(table(values.round(5)), small := folder / "small.csv")
    header, body = small.read_bytes().split(b"\n", 1)
    run(sounder, "train", small, "--rounds", "10", "--hidden", "64,64", "--out", folder / "run")
    for copies in 3, 30:
        with open(path := folder / "large.csv", "wb") as file:
            file.writelines([header + b"\n"] + copies * [body])
        size = path.stat().st_size / 1e6
        for command in ["inspect", path], ["predict", folder / "run", path, "--out", folder / "out.csv"]:
            taken, peak = seconds_and_peak(sounder, *command)
            print(f"{command[0]} of {size:.0f} MB ({4 * copies * values.size / 1e6:.0f} MB as float32): "
                  f"{taken:.2f} s, {size / taken:.0f} MB/s, peak {peak:.0f} MB", flush=True)


def main(parts):
    with tempfile.TemporaryDirectory() as name:
        folder, values = pathlib.Path(name), np.random.default_rng(0).normal(size=(200_000, COLUMNS))
        sounder, tests = build(folder, "./pkg/dataset")
        if "formats" in parts:
            formats(folder, tests, values)
        if "large" in parts:
            large(folder, sounder, values)


main(sys.argv[1:] or ["formats", "large"])
