"""The public tables, and the splits and models of their published baselines."""
import os
import pathlib

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold


def tables():
    """Yields each task's name, its table, and the names of its targets."""
    folder = pathlib.Path(os.environ["SOUNDER_SHARED"]) / "data" / "public"

    def nameless(file, **how):
        return pd.read_csv(folder / file, header=None, **how).add_prefix("c")

    yield "sonar", nameless("sonar.csv"), ["c60"]
    yield "airfoil", nameless("airfoil_self_noise.dat", sep="\t"), ["c5"]
    yield "energy", pd.read_excel(folder / "ENB2012_data.xlsx").iloc[:, :10].dropna(), ["Y1", "Y2"]
    air = pd.read_csv(folder / "AirQualityUCI.csv", sep=";", decimal=",").iloc[:, 2:15].replace(-200, np.nan).dropna(subset="T")
    yield "air", air, [name for name in air if name.endswith("(GT)")]
    lines = (folder / "slump.arff").read_text().splitlines()
    names = [line.split()[1] for line in lines if line.lower().startswith("@attribute")]
    yield "slump", pd.DataFrame([line.split(",") for line in lines if line[:1].isdigit()], columns=names).astype(float), names[7:]
    grid = pd.read_csv(folder / "Data_for_UCI_named.csv")
    yield "stab", grid.drop(columns="stabf"), ["stab"]
    yield "stabf", grid.drop(columns="stab"), ["stabf"]
    yield "penguins", pd.read_csv(folder / "penguins.csv").drop(columns="year"), ["species"]


def is_class(column):
    return not pd.api.types.is_numeric_dtype(column)


def splits(table, targets):
    """Five folds up to 2,000 rows, and one split of 80 to 20 above that."""
    if len(table) > 2000:
        return [np.split(np.random.RandomState(0).permutation(len(table)), [int(0.8 * len(table))])]
    folds = StratifiedKFold if is_class(table[targets[0]]) else KFold
    return list(folds(5, shuffle=True, random_state=0).split(table, table[targets[0]]))
