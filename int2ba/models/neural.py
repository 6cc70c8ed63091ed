"""A learner that is one PyTorch network with a table of tokens, stored as safetensors and JSON."""

import json
import uuid
from abc import abstractmethod
from pathlib import Path

import numpy as np
import pyarrow as pa
import safetensors.torch
import torch
from torch import Tensor, nn

from int2ba.atomic import building
from int2ba.data.vocabulary import Vocabulary
from int2ba.errors import TrainingError
from int2ba.models.interface import Learner
from int2ba.models.tokens import carry_over
from int2ba.training.context import TrainingContext
from int2ba.training.sampler import Sampler

WEIGHTS, TOKENS = "weights.safetensors", "vocabulary.json"


class NeuralModel(Learner):
    net: nn.Module
    vocabulary: Vocabulary  # names the rows of each table whose name ends in "tokens"

    @abstractmethod
    def build(self) -> nn.Module:
        """A fresh network for the current vocabulary and features."""

    @abstractmethod
    def learn(self, context: TrainingContext, sampler: Sampler) -> None:
        """`fit`, with torch's random numbers seeded."""

    def fit(self, context: TrainingContext) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(context.seed)
            self.learn(context, Sampler(context, self.device))
        if not all(weights.isfinite().all() for weights in self.net.state_dict().values()):
            raise TrainingError("Training gave weights that are not finite numbers.")

    def grow(self, tokens: pa.Array, context: TrainingContext) -> None:
        """Makes the network for these tokens. In fine-tuning it keeps what it has learned."""
        if context.since is None:
            self.vocabulary = Vocabulary.of(tokens)
            self.net = self.build()
        else:
            old, known = self.net, self.vocabulary
            self.vocabulary = Vocabulary.of(known.ids, tokens)
            self.net = self.build()
            carry_over(old, known, self.net, self.vocabulary)
        self.net.to(self.device)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def save(self, folder: Path) -> None:
        weights = {name: values.cpu() for name, values in self.net.state_dict().items()}
        _write(folder, weights, self.vocabulary.ids.to_pylist())

    def load(self, folder: Path) -> None:
        weights, tokens = _read(folder)
        self.vocabulary = Vocabulary(pa.array(tokens, pa.large_string()))
        self.net = self.build()
        self.net.load_state_dict(weights)
        self.net.to(self.device).eval()

    @classmethod
    def forget(cls, folder: Path, user_id: str) -> None:
        weights, tokens = _read(folder)
        if (token := f"user_id:{user_id}") not in tokens:
            return
        row = tokens.index(token)
        for name, table in weights.items():
            if name.endswith("tokens"):
                table[row + 1] = 0
        tokens[row] = f"erased:{uuid.uuid4().hex}"
        _write(folder, weights, tokens)


def _read(folder: Path) -> tuple[dict[str, Tensor], list[str]]:
    weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
    return weights, json.loads((folder / TOKENS).read_bytes())


def _write(folder: Path, weights: dict[str, Tensor], tokens: list[str]) -> None:
    """The weights first, so that a `forget` that is killed in between finds its token again."""
    files = {WEIGHTS: safetensors.torch.save(weights), TOKENS: json.dumps(tokens).encode()}
    for name, content in files.items():
        with building(folder / name) as path:
            path.write_bytes(content)
