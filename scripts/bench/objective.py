"""Counts the evaluations that --objective and pycma's separable CMA-ES need to tune a network for a faulty chip.

Usage: python scripts/bench/objective.py [--chips N], with sounder on PATH, and numpy and cma installed.

The chip is examples/device.py. Both sides start from the same weights and see the same rows. A side has recovered
once it has evaluated a candidate that wins back 80% of what the chip adds to the error on the training rows.
"""

import argparse
import json
import pathlib
import shlex
import subprocess
import sys
import tempfile
import warnings

import numpy as np

ROOT = pathlib.Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "examples"))
import device  # noqa: E402

SPREAD, SHARE, BUDGET = 0.2, 0.8, 3000
SIGMAS = [0.003, 0.01, 0.03, 0.1, 0.3]
MEASURES = {"MSE": lambda e: e, "RMS": np.sqrt}


def serve(log, chip, reply):
    """Is the chip, and logs the first request and then every candidate."""
    with open(log, "w") as out:
        for count, line in enumerate(sys.stdin):
            request = json.loads(line)
            out.write(line if count == 0 else json.dumps(request["layers"]) + "\n")
            outputs = device.run(request, int(chip), SPREAD)
            print(json.dumps({"energy": device.energy(request, outputs)} if reply == "energy" else {"outputs": outputs.tolist()}), flush=True)


def sounder(*args):
    subprocess.run(["sounder", *map(str, args)], check=True, capture_output=True)


def tune(work, data, chip, reply, rounds):
    """Returns the first request, and every candidate's layers. The last are the tuned model's."""
    run = pathlib.Path(tempfile.mkdtemp(dir=work))
    command = shlex.join([sys.executable, __file__, "serve", str(run / "log"), str(chip), reply])
    sounder("train", data, "--from", work / "float", "--objective", command, "--rounds", rounds, "--seed", chip, "--out", run / "run")
    first, *rest = map(json.loads, (run / "log").read_text().splitlines())
    first["inputs"], first["targets"] = np.array(first["inputs"]), np.array(first["targets"], float)
    return first, [first["layers"], *rest]


def error(rows, layers, chip, spread=SPREAD):
    return device.energy(rows, device.run({**rows, "layers": layers}, chip, spread))


def goals(rows, chip):
    exact, faulty = error(rows, rows["layers"], chip, 0), error(rows, rows["layers"], chip)
    return [f(faulty) - SHARE * (f(faulty) - f(exact)) for f in MEASURES.values()]


def needed(errors, targets):
    reached = [np.flatnonzero(f(np.array(errors)) <= goal) for f, goal in zip(MEASURES.values(), targets)]
    return [hits[0] + 1 if len(hits) else np.inf for hits in reached]


def separable_cma(rows, chip, sigma):
    with warnings.catch_warnings(action="ignore"):
        import cma  # slow, and the chip does not need it

    parts = [np.vstack([layer["weights"], layer["biases"]]) for layer in rows["layers"]]
    cuts = np.cumsum([part.size for part in parts])[:-1]

    def evaluate(vector):
        matrices = [cells.reshape(part.shape) for cells, part in zip(np.split(vector, cuts), parts)]
        return error(rows, [{"weights": m[:-1], "biases": m[-1]} for m in matrices], chip)

    start, targets, errors = np.concatenate([part.ravel() for part in parts]), goals(rows, chip), []
    search = cma.CMAEvolutionStrategy(start, sigma, {"CMA_diagonal": True, "seed": chip + 1, "verbose": -9})
    while len(errors) < BUDGET and (not errors or max(needed(errors, targets)) == np.inf):
        candidates = search.ask()
        errors += [evaluate(c) for c in candidates]
        search.tell(candidates, errors[-len(candidates) :])
    return needed(errors, targets)


def compare(name, header, lines, shape, chips):
    with tempfile.TemporaryDirectory() as temporary:
        work, split = pathlib.Path(temporary), len(lines) * 3 // 4
        for file, part in ("train.csv", lines[:split]), ("test.csv", lines[split:]):
            (work / file).write_text("\n".join([header, *part]) + "\n")
        sounder("train", work / "train.csv", *shape, "--rounds", 1000, "--threads", 1, "--out", work / "float")
        test, _ = tune(work, work / "test.csv", 0, "outputs", 1)
        for reply in "outputs", "energy":
            counts, shares = [], []
            for chip in chips:
                rows, candidates = tune(work, work / "train.csv", chip, reply, 15)
                counts.append(needed([error(rows, c, chip) for c in candidates], goals(rows, chip)))
                exact, faulty = np.sqrt([error(test, rows["layers"], chip, spread) for spread in (0, SPREAD)])
                shares.append((faulty - np.sqrt(error(test, candidates[-1], chip))) / (faulty - exact))
            show(name, f"Sounder, given {reply}", np.median(counts, 0), f"{np.median(shares):.0%} in {len(candidates)} evaluations")
        medians = np.array([np.median([separable_cma(rows, chip, sigma) for chip in chips], 0) for sigma in SIGMAS])
        show(name, f"sep-CMA-ES, best sigma ({', '.join(str(SIGMAS[i]) for i in medians.argmin(0))})", medians.min(0), "")


def show(name, side, counts, share):
    print("|", " | ".join([name, side, *(f"{c:.0f}" if c < np.inf else "not reached" for c in counts), share]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chips", type=int, default=7)
    chips = range(1, parser.parse_args().chips + 1)
    print("| network | tuner | evaluations to 80% of the MSE | to 80% of the RMS | test RMS recovered after 15 rounds |\n|---|---|---|---|---|")
    header, *lines = (ROOT / "examples/beam.csv").read_text().splitlines()
    compare("beam, 7-16-16-1", header, lines, ["--hidden", "16,16"], chips)
    points = np.random.default_rng(0).uniform(-2, 2, (800, 2))
    lines = [f"{x},{y},{'in' if x * x + y * y < 1 else 'out'}" for x, y in points]
    compare("circle, 2-8-1", "x,y,side", lines, ["--hidden", "8", "--activation", "tanh"], chips)


if __name__ == "__main__":
    serve(*sys.argv[2:]) if sys.argv[1:2] == ["serve"] else main()
