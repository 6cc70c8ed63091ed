"""Teaches the recognizer its intentions: groups of anchors that share baskets beyond chance.

Nothing here is drawn at random, so a shop's intentions do not depend on the seed.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints
from int2ba.models.default.embedding import Anchors
from int2ba.models.intentions import IntentionRecognizer
from int2ba.training.loop import falling, train_loop

MOST, ANCHORS_FOR_EACH = 32, 8
TEMPERATURE = 0.1
STEPS, RATE = 20, 0.02  # more steps add a little lift, but break up small intentions
BALANCE = 1.0  # the cost of an intention's squared share, against its share of surprising pairs
ROUNDS = 10


def wanted(anchors: int) -> int:
    """How many intentions a shop gets."""
    return min(MOST, max(anchors // ANCHORS_FOR_EACH, 3), anchors)


def likeliest(vectors: Floats, filter: Floats) -> Ints:
    """The intention with the largest share in eq. 1, from 1; 0 for a vector of zeros."""
    utility = np.pad(vectors @ filter.T, ((0, 0), (1, 0)), constant_values=-np.inf)
    return utility.argmax(axis=1) * vectors.any(axis=1)


def recognised(anchors: Anchors, earlier: Floats) -> Floats:
    """(intentions, width) the recognizer's filter. It starts from the `earlier` ones' centres."""
    if not (placed := int(anchors.vector.any(axis=1).sum())):
        return earlier
    points, share, surprise = map(
        torch.from_numpy, (anchors.vector, anchors.share, anchors.surprise)
    )
    # With the root of their shares, slow sellers get intentions of their own too.
    count, say = max(wanted(placed), len(earlier)), share.sqrt() * points.any(dim=1)
    centres = _spread(points, say, torch.from_numpy(earlier), count if len(earlier) else 3 * count)
    while len(centres := _settled(points, say, centres)) > count:
        # The one goes whose members lose least by moving to their second choice.
        best, owner = (points @ centres.T).topk(2)
        cost = torch.bincount(owner[:, 0], say * (best[:, 0] - best[:, 1]), len(centres))
        centres = centres[torch.arange(len(centres)) != cost.argmin()]

    recognizer = IntentionRecognizer(points.shape[1], count, TEMPERATURE)
    weight = recognizer.filter.weight
    weight.data.copy_(centres)

    def loss(_: Ints) -> Tensor:
        weight.data.copy_(functional.normalize(weight.data))
        member = recognizer(points)
        return BALANCE * (share @ member).square().sum() - (surprise @ member * member).sum()

    train_loop(recognizer, loss, np.zeros((STEPS, 1), np.int64), falling(RATE, STEPS))
    found = functional.normalize(weight.detach()).numpy()
    return found[np.isin(np.arange(count) + 1, likeliest(anchors.vector, found))]


def _spread(points: Tensor, share: Tensor, centres: Tensor, count: int) -> Tensor:
    """Adds the points that are worst served, until there are `count` centres."""
    while len(centres) < count:
        nearest = (points @ centres.T).amax(dim=1) if len(centres) else 0
        centres = torch.cat([centres, points[(share * (1 - nearest) ** 2).argmax()][None]])
    return centres


def _settled(points: Tensor, share: Tensor, centres: Tensor) -> Tensor:
    """Spherical k-means."""
    for _ in range(ROUNDS):
        nearest = (points @ centres.T).argmax(dim=1)
        centres = functional.normalize(
            (1e-9 * centres).index_add(0, nearest, points * share[:, None])
        )
    return centres
