"""accuracy.py on made-up tables of other shapes than the public ones. It takes the same options."""
import numpy as np
import pandas as pd
from accuracy import main


def tables():
    random = np.random.RandomState(2024)

    def table(rows, inputs, formula):
        x = random.uniform(-1, 1, (rows, inputs))
        return pd.DataFrame(x).add_prefix("x").assign(y=formula(x)), ["y"]

    def bumps(noise):
        return lambda x: np.sin(3 * x[:, 0] * x[:, 1]) + np.exp(x[:, 2]) * x[:, 3] + x[:, 4] ** 2 + x[:, 0] + noise * random.randn(len(x))

    def nearest(centres):
        return lambda x: [f"k{k}" for k in ((x[:, None] - centres) ** 2).sum(2).argmin(1)]

    yield "20 rows", *table(20, 5, bumps(0.1))
    yield "200 exact rows", *table(200, 5, bumps(0))
    yield "500 inputs", *table(1000, 500, bumps(0.1))
    yield "pure noise", *table(500, 10, lambda x: random.randn(len(x)))
    yield "linear", *table(500, 10, lambda x: x @ random.randn(10) + 0.5 * random.randn(len(x)))
    yield "50 classes", *table(6000, 6, nearest(random.uniform(-1, 1, (50, 6))))
    yield "500000 rows", *table(500_000, 10, bumps(0.01))
    large, targets = table(5000, 10, bumps(0.01))
    large.attrs["flags"] = ["--hidden", "1000,1000", "--rounds", "150"]
    yield "a million weights", large, targets


main(tables())
