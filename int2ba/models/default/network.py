"""The parts of the default model that gradients train."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from int2ba.compute.devices import BatchSplitter
from int2ba.features.guess import GUESS_SCALE
from int2ba.models.default.chains import Chains
from int2ba.models.default.feature_builder import without_cart
from int2ba.models.default.head import Examples, Head
from int2ba.models.default.rating import RatingNet


class Network(nn.Module):
    def __init__(self, chains: Chains | RatingNet, features: tuple[str, ...]) -> None:
        super().__init__()
        self.inputs = {"head": without_cart(features), "cart_head": (*features, "score")}
        self.chains = chains
        own = self.inputs["head"]
        self.head = Head(
            len(own), -np.log(GUESS_SCALE), own.index("least") if "least" in own else None
        )
        self.cart_head = Head(len(self.inputs["cart_head"]))

    def with_score(self, features: Tensor) -> Tensor:
        """All the features -> those, and the score that each item has without the cart."""
        score = self.head(features[:, : len(self.inputs["head"])])
        return torch.column_stack([features, score.to(features.dtype)])

    def scored(self, parts: list[Examples]) -> Examples:
        """Examples with carts, as the cart's head reads them. It empties `parts`."""

        @torch.no_grad()
        def work(features: Tensor, pieces: list[slice]) -> Tensor:
            some = (features[rows].to(self.head.mean.device) for rows in pieces or [slice(0)])
            return torch.cat([self.with_score(piece).cpu() for piece in some])

        for n, part in enumerate(parts):
            features = BatchSplitter().attempt(len(part.features), partial(work, part.features))
            parts[n] = part._replace(features=features)
        return Examples.joined(parts)
