"""Writes the networks that the import tests read, each with its own library's answers for rows.txt.

Run it in this directory. It needs torch, onnxscript, scikit-learn and skl2onnx.
"""
import warnings

import numpy as np
import onnx
import torch
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from torch import nn

warnings.simplefilter("ignore")
torch.manual_seed(0)
x = (np.random.RandomState(0).randn(12, 3) * [1, 20, 0.1] + [0, 100, 1]).astype(np.float32)
np.savetxt("rows.txt", x, fmt="%.9g")


def save(name, answers):
    np.savetxt(name + ".txt", answers, fmt="%.9g")
    graph = onnx.load(name + ".onnx", load_external_data=False)
    # Stack traces hold the paths of the machine that ran this.
    for node in graph.graph.node:
        node.ClearField("metadata_props")
        node.ClearField("doc_string")
    onnx.save(graph, name + ".onnx")


class Scaled(nn.Module):
    def __init__(self, *layers, then=lambda y: y):
        super().__init__()
        self.layers, self.then = nn.Sequential(*layers), then
        self.register_buffer("mean", torch.tensor(x.mean(0)))
        self.register_buffer("deviation", torch.tensor(x.std(0)))

    def forward(self, rows):
        return self.then(self.layers((rows - self.mean) / self.deviation))


class Residual(nn.Linear):
    def forward(self, rows):
        return rows + super().forward(rows)


def from_torch(name, net, columns=slice(None), dtype=torch.float32, **how):
    rows = torch.tensor(x, dtype=dtype)
    net.to(dtype)(rows)  # gives batch normalisation its statistics
    torch.onnx.export(net.eval(), (rows,), name + ".onnx", verbose=False, **{"dynamo": False, **how})
    save(name, net(rows).detach().numpy()[..., columns])


def from_sklearn(name, net, y, rows=x, columns=slice(None), **how):
    net.fit(rows, y)
    onnx.save(to_onnx(net, rows[:1], **how), name + ".onnx")
    save(name, getattr(net, "predict_proba", net.predict)(rows)[..., columns])


L = nn.Linear
from_torch("torch_relu", nn.Sequential(L(3, 8), nn.ReLU(), nn.Dropout(), L(8, 5), nn.ReLU(), L(5, 2)))
from_torch("torch_dynamo", Scaled(L(3, 20), nn.SiLU(), L(20, 20), nn.SiLU(), L(20, 1), then=lambda y: y.squeeze(-1) * 7 + 120), dynamo=True)
from_torch("torch_norm", Scaled(nn.Flatten(), L(3, 6, bias=False), nn.BatchNorm1d(6), nn.Tanh(), nn.BatchNorm1d(6), L(6, 4), L(4, 3), nn.Softmax(1)),
           do_constant_folding=False)
from_torch("torch_pair", Scaled(L(3, 5), nn.Sigmoid(), L(5, 2), nn.Softmax(-1)), columns=1, dtype=torch.float64)
from_torch("refused_mixed", nn.Sequential(L(3, 4), nn.ReLU(), L(4, 4), nn.Tanh(), L(4, 1)))
from_torch("refused_residual", nn.Sequential(Residual(3, 3), nn.ReLU(), L(3, 1)))
from_torch("refused_leaky", nn.Sequential(L(3, 4), nn.LeakyReLU(), L(4, 1)))
from_torch("refused_bounded", nn.Sequential(L(3, 4), nn.Tanh(), L(4, 1), nn.Tanh()))

small = {"hidden_layer_sizes": (6, 4), "max_iter": 20, "random_state": 0}
from_sklearn("sklearn_numbers", make_pipeline(StandardScaler(), MLPRegressor(**small)), x[:, :2])
from_sklearn("sklearn_double", make_pipeline(StandardScaler(), MLPRegressor(activation="tanh", **small)), x[:, 0], rows=x.astype(np.float64))
from_sklearn("sklearn_classes", make_pipeline(MinMaxScaler(), MLPClassifier(**small)), ["cod", "eel", "ray"] * 4)
from_sklearn("sklearn_binary", MLPClassifier(activation="logistic", **small), [3, 7] * 6, columns=1, options={"zipmap": False})
