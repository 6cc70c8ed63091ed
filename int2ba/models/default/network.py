"""The parts of the default model that gradients train."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.features import week
from int2ba.features.guess import GUESS_SCALE
from int2ba.features.layout import WEEKLY
from int2ba.models.default.chains import Chains
from int2ba.models.default.feature_builder import inputs
from int2ba.models.default.head import Head
from int2ba.models.default.rating import RatingNet

OVERSTATED = 1.0  # the first head's log-odds, roughly, since its loss favours hits


class Network(nn.Module):
    def __init__(self, chains: Chains | RatingNet, features: tuple[str, ...]) -> None:
        super().__init__()
        own = inputs(features)
        # Of the heads that start from shipped weights.
        self.inputs = {"head": own, "cart_head": (*inputs(features, cart=True), "score")}
        self.chains = chains
        self.head = Head(
            len(own), -np.log(GUESS_SCALE), own.index("least") if "least" in own else None
        )
        self.cart_head = Head(len(self.inputs["cart_head"]))
        if WEEKLY[0] in features:
            self.week_head = Head(len(inputs(features, week=True)) + 2)

    def with_score(self, features: Tensor) -> Tensor:
        """All the features -> those, and the score that each item has without the cart."""
        score = self.head(features[:, : len(self.inputs["head"])])
        return torch.column_stack([features, score.to(features.dtype)])

    def with_guess(self, features: Tensor) -> Tensor:
        """A week's features -> those, the score for one visit, and a first guess from both."""
        score = self.head(features[:, : len(self.inputs["head"])])
        comes = (features[:, -1].float().expm1() / week.SCALE).clamp(min=1e-6).log()
        guess = comes + functional.logsigmoid(score - OVERSTATED)
        return torch.column_stack([features, *(s.to(features.dtype) for s in (score, guess))])
