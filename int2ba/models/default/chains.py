"""The default model's intention network: what a customer is after, and what serves it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Flags, Ints, spans
from int2ba.data.queries import Queries
from int2ba.models.intentions import CoupledIntentionUnit, IntentionRecognizer, run_chains
from int2ba.models.tokens import UNKNOWN
from int2ba.models.windows import latest_baskets

INTENTIONS = 4
DIM = 16
STEPS = 4  # latest baskets that the chains walk through
TASTE_LINES = 100  # latest lines that set the chains' first state
TEMPERATURE = 1.0


class Window(NamedTuple):
    """The lines that the chains read for n visits: n * STEPS baskets, then n tastes."""

    start: Ints
    item: Ints
    timing: np.ndarray  # (n, STEPS, 2) days before the visit, and basket size
    real: np.ndarray  # (n, STEPS) False before a customer's first basket


def window(queries: Queries) -> Window:
    baskets, visits = queries.baskets, queries.visits
    day, first, end, real = latest_baskets(baskets, visits, STEPS)
    taste_end = baskets.line_start[visits.end]
    taste_first = np.maximum(baskets.line_start[visits.first], taste_end - TASTE_LINES)
    start, lines = spans(np.append(first, taste_first), np.append(end, taste_end))
    ago = (queries.day[:, None] - day) * real
    timing = np.stack([np.log1p(ago) / 3, np.log1p(end - first) / 2], axis=-1) - 1
    return Window(start, baskets.item[lines], timing.astype(np.float32), real)


class IntentionNet(nn.Module):
    """The paper's recognizer and chains, over the sum of an item's id and attribute embeddings.

    An id's embedding starts at zero, so a rare or new item means what its attributes mean.
    """

    def __init__(self, is_id: Flags) -> None:
        """`is_id` has a flag for each token."""
        super().__init__()
        fresh = torch.from_numpy(np.append(False, ~is_id))
        self.tokens = nn.Parameter(0.1 * torch.randn(len(fresh), DIM) * fresh[:, None])
        self.recognizer = IntentionRecognizer(DIM, INTENTIONS, TEMPERATURE)
        self.first_state = nn.Linear(DIM, DIM)
        self.unit = CoupledIntentionUnit(DIM + 2, DIM)
        self.read_out = nn.Linear(2 * DIM + 2, DIM)
        with torch.no_grad():
            self.read_out.weight *= 0.1

    def embed(self, rows: Tensor) -> Tensor:
        """(items, kinds) table rows -> (items, DIM)."""
        frozen = UNKNOWN if torch.is_grad_enabled() else None  # naming it takes a slower path
        return functional.embedding_bag(rows, self.tokens, mode="sum", padding_idx=frozen)

    def forward(self, seen: Window, vectors: Tensor) -> Tensor:
        """-> (n, INTENTIONS * DIM). Its product with an item's vector is that item's utility.

        `vectors` are items as the recognizer splits them; `seen.item` points into them.
        """
        start, item, timing, real = (torch.from_numpy(part).to(vectors.device) for part in seen)
        sums = functional.embedding_bag(
            item.long(), vectors, start, mode="sum", include_last_offset=True
        )
        sums = (sums / start.diff().clamp(min=1).sqrt()[:, None]).view(-1, INTENTIONS, DIM)
        actions, taste = sums.split([real.numel(), len(real)])
        timing = timing[:, :, None].expand(-1, -1, INTENTIONS, -1)
        actions = torch.cat([actions.unflatten(0, real.shape), timing], dim=-1)
        state = run_chains(self.unit, actions, seen.real, self.first_state(taste).tanh())
        return (taste + self.read_out(torch.cat([state, taste, timing[:, -1]], dim=-1))).flatten(1)
