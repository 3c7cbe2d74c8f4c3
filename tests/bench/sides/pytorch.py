"""PyTorch's MLP classifier, with fused Adam and batches cut straight from the tensors."""

import re
from itertools import pairwise

import torch

from data import load
from work import Model

ACTIVATIONS = {"relu": torch.nn.ReLU, "tanh": torch.nn.Tanh}


class PyTorch(Model):
    def __init__(self, job):
        super().__init__(job)
        # The first step imports much of PyTorch.
        self.fit(*load(job.data).spare.take(slice(job.batch)))

    @classmethod
    def describe(cls):
        blas = re.search(r"BLAS_INFO=(\w+)", torch.__config__.show())
        kernels = torch.backends.cpu.get_cpu_capability()
        return f"torch {torch.__version__}, {blas[1] if blas else 'unknown BLAS'}, {kernels}"

    def start(self, x):
        torch.manual_seed(0)
        layers = []
        for shape in pairwise([x.shape[1], *self.job.hidden, self.classes]):
            linear = torch.nn.Linear(*shape, dtype=getattr(torch, self.job.data.dtype))
            layers += [linear, ACTIVATIONS[self.job.activation]()]
        self.network = torch.nn.Sequential(*layers[:-1])
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)

    def fit(self, x, y):
        self.start(x)
        for _ in range(self.job.epochs):
            self.partial_fit(x, y)

    def partial_fit(self, x, y):
        x, y = torch.from_numpy(x), torch.from_numpy(y)
        for batch in torch.randperm(len(x)).split(self.job.batch):
            self.optimizer.zero_grad()
            scores = self.network(x.index_select(0, batch))
            torch.nn.functional.cross_entropy(scores, y[batch]).backward()
            self.optimizer.step()

    @torch.inference_mode()
    def predict(self, x):
        return self.network(torch.from_numpy(x)).argmax(dim=1).numpy()
