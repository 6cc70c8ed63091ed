"""The network that rates items in weights from release 0.2.0. Such weights plan until the next
full training, and after a rollback. Nothing trains this part of them.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints, row_numbers, spans
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.features.shop import ShopDay
from int2ba.models.default.candidates import Quota
from int2ba.models.default.signals import Reading
from int2ba.models.intentions import CoupledIntentionUnit, IntentionRecognizer, run_chains
from int2ba.models.windows import latest_baskets

FEATURES = ("lift", "unrated")  # how many times likelier the item is for this customer; zero
INTENTIONS, DIM, STEPS, TASTE_LINES = 4, 16, 4, 100
SEARCHED, RETRIEVED = 256, 20


class RatingNet(nn.Module):
    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.tokens = nn.Parameter(torch.zeros(tokens + 1, DIM))
        self.recognizer = IntentionRecognizer(DIM, INTENTIONS, 1.0)
        self.first_state = nn.Linear(DIM, DIM)
        self.unit = CoupledIntentionUnit(DIM + 2, DIM)
        self.read_out = nn.Linear(2 * DIM + 2, DIM)

    @torch.no_grad()
    def items(self, rows: Tensor) -> tuple[Tensor, Ints]:
        """(items, kinds) token rows -> their vectors, and their intentions or -1."""
        embedded = functional.embedding_bag(rows, self.tokens, mode="sum")
        main = self.recognizer.filter(embedded).argmax(dim=1).where(embedded.any(dim=1), -1)
        return self.recognizer.split(embedded), main.cpu().numpy()

    def forward(self, queries: Queries, vectors: Tensor) -> Tensor:
        """-> (queries, width). Its product with an item's vector is that item's utility."""
        baskets, visits = queries.baskets, queries.visits
        day, first, end, real = latest_baskets(baskets, visits, STEPS)
        taste_end = baskets.line_start[visits.end]
        taste_first = np.maximum(baskets.line_start[visits.first], taste_end - TASTE_LINES)
        starts, lines = spans(np.append(first, taste_first), np.append(end, taste_end))
        ago = (queries.day[:, None] - day) * real
        logs = np.stack([np.log1p(ago) / 3, np.log1p(end - first) / 2], axis=-1, dtype="f4") - 1
        start, item, timing = (
            torch.from_numpy(part).to(vectors.device)
            for part in (starts, baskets.item[lines], logs)
        )
        sums = functional.embedding_bag(
            item.long(), vectors, start, mode="sum", include_last_offset=True
        )
        sums = (sums / start.diff().clamp(min=1).sqrt()[:, None]).view(-1, INTENTIONS, DIM)
        actions, taste = sums.split([real.size, len(real)])
        timing = timing[:, :, None].expand(-1, -1, INTENTIONS, -1)
        actions = torch.cat([actions.unflatten(0, real.shape), timing], dim=-1)
        state = run_chains(self.unit, actions, real, self.first_state(taste).tanh())
        return (taste + self.read_out(torch.cat([state, taste, timing[:, -1]], dim=-1))).flatten(1)


class Rating:
    features: tuple[str, ...] = FEATURES
    cart_features: tuple[str, ...] = ()

    def __init__(self, net: RatingNet, vectors: Tensor, shop: ShopDay) -> None:
        self._shop, self._net, self._vectors = shop, net, vectors

    @torch.inference_mode()
    def read(self, queries: Queries, quota: Quota) -> Reading:
        vectors, state = self._vectors, self._net(queries, self._vectors)
        searched = self._shop.in_demand[:SEARCHED]
        demand = torch.from_numpy(self._shop.demand[searched]).to(state.device)
        logits = state @ vectors[searched].T + (demand / demand.sum()).log()
        usual, beyond = logits.logsumexp(dim=1), logits[:, quota.trending :]
        best = beyond.topk(min(quota.retrieved, RETRIEVED, beyond.shape[1])).indices.cpu().numpy()

        def describe(chosen: ItemLists, out: Floats) -> None:
            query = row_numbers(chosen.start)
            utility = (state[query] * vectors[chosen.item]).sum(dim=1) - usual[query]
            out[:, 0] = utility.clamp(max=8).exp().cpu().numpy()

        return Reading(lambda: searched[quota.trending :][best], describe, lambda chosen, out: None)
