"""A simulated analogue chip, as an --objective for Sounder. See docs/objective.md.

Each unit has a gain and an offset, and each weight a small gain of its own, which Sounder is never told.
"""

import argparse
import json
import sys

import numpy as np

ACTIVATIONS = {
    "silu": lambda u: u * sigmoid(u),
    "sigmoid": lambda u: sigmoid(u),
    "tanh": np.tanh,
    "relu": lambda u: np.maximum(u, 0),
    "threshold": lambda u: (u > 0) * 1.0,
}


def sigmoid(u):
    return 0.5 + 0.5 * np.tanh(u / 2)


def run(request, seed, spread):
    """Returns the chip's outputs, with a row for each pattern."""
    faults = np.random.default_rng(seed)  # the same chip at every call
    x = np.array(request["inputs"], float)
    for number, layer in enumerate(request["layers"], 1):
        weights = np.array(layer["weights"], float)
        gains, offsets = spread * faults.standard_normal((2, weights.shape[1]))
        weights *= 1 + spread / 3 * faults.standard_normal(weights.shape)
        x = (1 + gains) * (x @ weights + layer["biases"]) + offsets
        if number < len(request["layers"]):
            x = ACTIVATIONS[request["activation"]](x)
    first = 0
    for head in request["heads"]:
        part = x[:, first : first + head["size"]]
        if head["link"] == "sigmoid":
            part[:] = sigmoid(part)
        elif head["link"] == "softmax":
            part[:] = np.exp(part - part.max(1, keepdims=True))
            part /= part.sum(1, keepdims=True)
        first += head["size"]
    return x


def energy(request, outputs):
    """Returns the mean squared miss. A null target becomes NaN, and is left out."""
    return float(np.nanmean((outputs - np.array(request["targets"], float)) ** 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="which chip")
    parser.add_argument("--spread", type=float, default=0.1, help="standard deviation of the gains and offsets")
    parser.add_argument("--energy", action="store_true", help="answer with one number, not with outputs")
    args = parser.parse_args()
    for line in sys.stdin:
        request = json.loads(line)
        outputs = run(request, args.seed, args.spread)
        reply = {"energy": energy(request, outputs)} if args.energy else {"outputs": outputs.tolist()}
        print(json.dumps(reply), flush=True)
