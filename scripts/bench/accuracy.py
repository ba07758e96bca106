"""Scores and times `sounder train` beside scikit-learn on every public table, with no tuning.

    SOUNDER_SHARED=DIR python scripts/bench/accuracy.py [--threads N] [--seed N] [--only NAMES] [--sounder PATH]

Each fold is trained by both sides in turn, on the same rows. scikit-learn's time is that of `fit` alone. Sounder has two:
that of all its fits, trials included, and that of the whole command, from starting it to the saved model and its scores.
"""
import argparse
import json
import os
import pathlib
import statistics
import subprocess
import tempfile
import time
import warnings

import numpy as np
import pandas as pd
from public_tables import is_class, splits, tables
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

MLP = {"hidden_layer_sizes": (64, 64), "max_iter": 500, "random_state": 0}


def by_sklearn(make, table, targets, train, test):
    """Returns the predictions for the test rows, and the seconds of fitting."""
    x = table.drop(columns=targets)
    x = pd.get_dummies(x.fillna({name: "NA" for name in x if is_class(x[name])})).astype(float)
    x = ((x - x.iloc[train].mean()) / x.iloc[train].std(ddof=0)).fillna(0).to_numpy()
    predicted, seconds = {}, 0
    # scikit-learn refuses missing targets, so each of those gets a model of its own.
    for names in [[name] for name in targets] if table[targets].isna().any(axis=None) else [targets]:
        rows = train[table[names].iloc[train].notna().all(axis=1).to_numpy()]
        y = table[names].iloc[rows].to_numpy()
        centre, spread = (None, None) if is_class(table[names[0]]) else (y.mean(0), y.std(0))
        start = time.perf_counter()
        fitted = make().fit(x[rows], (y if centre is None else (y - centre) / spread).squeeze())
        seconds += time.perf_counter() - start
        guess = fitted.predict(x[test]).reshape(len(test), -1)
        predicted.update(zip(names, (guess if centre is None else guess * spread + centre).T))
    return pd.DataFrame(predicted, index=test), seconds


def by_sounder(args, table, targets, train, test):
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        table.iloc[train].to_csv(folder / "train.csv", index=False)
        table.iloc[test].to_csv(folder / "test.csv", index=False)

        def run(*words):
            done = subprocess.run([args.sounder, *words], cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout

        start = time.perf_counter()
        summary = run("train", "--json", "train.csv", "--target", ",".join(targets), "--threads", str(args.threads), "--seed", str(args.seed), "--out", "run",
                      *table.attrs.get("flags", []))
        seconds = time.perf_counter() - start
        run("predict", "run", "test.csv", "--out", "predicted.csv")
        return pd.read_csv(folder / "predicted.csv")[targets].set_axis(test), (json.loads(summary)["seconds"], seconds)


def error(predicted, actual):
    """RMSE, or the share of wrong classes."""
    actual = actual.iloc[predicted.index].to_numpy()
    if is_class(predicted):
        return np.mean(predicted.to_numpy() != actual)
    return np.sqrt(np.nanmean((predicted.to_numpy() - actual) ** 2))


def compare(args, table, targets):
    """Returns each side's predictions and seconds, fold by fold."""
    classes = is_class(table[targets[0]])
    folds = {"linear": [], "MLP": [], "Sounder": []}
    for rows in splits(table, targets):
        folds["linear"].append(by_sklearn(lambda: LogisticRegression(max_iter=1000) if classes else LinearRegression(), table, targets, *rows))
        folds["MLP"].append(by_sklearn(lambda: (MLPClassifier if classes else MLPRegressor)(**MLP), table, targets, *rows))
        folds["Sounder"].append(by_sounder(args, table, targets, *rows))
    return folds


def main(tasks):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sounder", default="sounder")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", help="a comma list of tasks")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(args.threads)
    print("| table | target | linear | MLP | Sounder | of the better | fold noise | MLP s | fits s | command s | faster |\n" + "| --- " * 11 + "|")
    shares = []
    for name, table, targets in tasks:
        if args.only and name not in args.only.split(","):
            continue
        folds = compare(args, table, targets)
        theirs = statistics.median(seconds for _, seconds in folds["MLP"])
        fits, command = map(statistics.median, zip(*(seconds for _, seconds in folds["Sounder"])))
        times, ratios = f"{theirs:.3f} | {fits:.3f} | {command:.3f} | {theirs / fits:.1f}, {theirs / command:.1f}", []
        for target in targets:
            pooled = {side: error(pd.concat(p[target] for p, _ in folds[side]), table[target]) for side in folds}
            better = min("linear", "MLP", key=pooled.get)
            by_fold = [error(p[target], table[target]) for p, _ in folds[better]]
            noise = f"{np.std(by_fold, ddof=1):.2g}" if len(by_fold) > 1 else ""
            ratios.append(pooled["Sounder"] / pooled[better])
            print(f"| {name} | {target} |", *(f"{e:.4g} |" for e in pooled.values()), f"{ratios[-1]:.2f} | {noise} | {times} |", flush=True)
            times = " | | | "
        shares.append(ratios)
    print(f"\nMean error as a share of the better baseline's: {np.mean(sum(shares, [])):.3f} over targets, {np.mean([np.mean(r) for r in shares]):.3f} over tables")


if __name__ == "__main__":
    main(tables())
