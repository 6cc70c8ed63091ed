"""Intention2Basket as published (Wang et al., IJCAI 2020), and its three ablations."""

import json
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Flags, Ints
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.models.intentions import CoupledIntentionUnit, IntentionRecognizer, run_chains
from int2ba.models.interface import Scorer, Scores
from int2ba.models.papers.beam import plan_baskets
from int2ba.models.papers.contrast import Contrasts
from int2ba.models.papers.sequence import ECHO, MEMORY, Known, SequenceModel, listed
from int2ba.training.loop import falling, train_loop
from int2ba.training.sampler import Sampler

DIM = 100
TEMPERATURE = 0.01
MARGIN = 3.0
RATE = 0.001
SCALE = 0.1  # of fresh embeddings: a length of one, which tells items apart from the first step
CANDIDATES = 100  # H. The best H of an intention's best L = 1,000 are just its best H.
SETTINGS = "settings.json"
UNSTATED_WINDOW = 4  # of weights that were saved without settings


class Network(nn.Module):
    def __init__(self, tokens: int, intentions: int, coupled: bool) -> None:
        super().__init__()
        self.intentions = intentions
        self.tokens = nn.Parameter(SCALE * torch.randn(tokens + 1, DIM))
        self.recognizer = IntentionRecognizer(DIM, intentions, TEMPERATURE)
        self.unit = CoupledIntentionUnit(DIM, DIM, coupled)
        with torch.no_grad():
            self.recognizer.filter.weight *= SCALE  # or the cold softmax would start saturated
            self.unit.from_action.bias[DIM : 2 * DIM] += MEMORY  # b_z
            self.unit.from_action.weight[2 * DIM :] = ECHO * torch.eye(DIM)  # of W_o

    def actions(self, items: Tensor, bags: ItemLists) -> Tensor:
        """(n, DIM) embeddings, which the bags point into -> (bags, intentions * DIM). Eq. 2."""
        start, item = (torch.from_numpy(part).to(items.device) for part in bags)
        shares = self.recognizer(items).T.contiguous()
        sums = [
            functional.embedding_bag(
                item,
                items,
                start,
                mode="sum",
                per_sample_weights=share.index_select(0, item),
                include_last_offset=True,
            )
            for share in shares
        ]
        return torch.cat(sums, dim=1)

    def forward(self, actions: Tensor, real: Flags) -> Tensor:
        """(visits * steps, intentions * DIM) -> (visits, intentions * DIM). Eqs. 3 to 10."""
        actions = actions.view(*real.shape, self.intentions, DIM)
        return run_chains(self.unit, actions, real, torch.zeros_like(actions[:, 0])).flatten(1)


class Intention2Basket(SequenceModel):
    name = "int2ba-paper"
    net: Network
    window = 8
    batch = 50
    epochs = 3
    intention_count = 3
    coupled = True
    plans_by_search = True
    basket_size = 20  # the paper's K: as many as a plan has rows

    def build(self) -> Network:
        return Network(len(self.vocabulary), self.intention_count, self.coupled)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / SETTINGS).write_text(json.dumps({"window": self.window}))

    def load(self, folder: Path) -> None:
        """Weights keep the window that they were trained with."""
        super().load(folder)
        file = folder / SETTINGS
        self.window = json.loads(file.read_bytes())["window"] if file.exists() else UNSTATED_WINDOW

    def train_on(
        self, sampler: Sampler, known: Known, targets: Targets, batches: list[Ints]
    ) -> None:
        context, net = sampler.context, self.net
        sold = known.renumbered(targets.bought).item
        contrasts = Contrasts(sold, len(known.items), sampler.own_random)

        def loss(chosen: Ints) -> Tensor:
            """Eq. 13, for each true basket and each of its contrasts."""
            batch, pool = targets.take(chosen), contrasts.pool()
            seen, real = known.past(batch.queries, self.window)
            true = known.renumbered(batch.bought)
            start, lines = ItemLists.joined([seen, true])
            used, item = np.unique(np.concatenate([lines, pool.item]), return_inverse=True)
            # A batch touches few embeddings, so only those get a gradient and a step.
            embedded = functional.embedding(
                known.rows[self.tensor(used), 0], net.tokens, sparse=True
            )
            actions = net.actions(embedded, ItemLists(start, item[: len(lines)]))
            past, bought = actions.split([real.size, len(chosen)])
            state = net(past, real)
            pooled = embedded.index_select(0, self.tensor(item[len(lines) :]))
            other = contrasts.utilities(pool, state @ net.recognizer.split(pooled).T, true.sizes)
            return (MARGIN + other - (bought * state).sum(dim=1, keepdim=True)).relu().mean()

        work = context.progress(batches, f"Training {self.name}")
        train_loop(net, loss, work, falling(RATE, len(batches)), group=context.group)

    @torch.no_grad()
    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        known, net = self.known(history), self.net
        embedded = net.tokens[known.rows[:, 0]]
        allowed = offered[known.items]
        on_offer = embedded[self.tensor(allowed)]
        vectors = net.recognizer.split(on_offer)

        @torch.no_grad()
        def score(queries: Queries) -> Scores:
            seen, real = known.past(queries, self.window)
            used, item = np.unique(seen.item, return_inverse=True)
            state = net(net.actions(embedded[self.tensor(used)], ItemLists(seen.start, item)), real)
            if queries.among:
                return known.scores(state @ net.recognizer.split(embedded).T, queries.among)
            utility = state @ vectors.T  # each item's term in eq. 12
            if not self.plans_by_search:
                return listed(utility, known.items[allowed])
            by_intention = state.view(len(state), -1, DIM) @ on_offer.T  # eq. 11
            best = by_intention.topk(min(CANDIDATES, len(on_offer))).indices.flatten(1)
            basket = plan_baskets(utility.cpu().numpy(), best.cpu().numpy(), self.basket_size)
            return listed(utility, known.items[allowed], first=basket)

        return score

    @torch.no_grad()
    def intentions(self, history: History) -> Ints:
        known = self.known(history)
        main = self.net.recognizer(self.net.tokens[known.rows[:, 0]]).argmax(dim=1).cpu().numpy()
        return np.append(main, -1)[known.number]


class SingleChain(Intention2Basket):
    name = "int2ba-s"
    intention_count = 1


class UncoupledChains(Intention2Basket):
    name = "int2ba-gru"
    coupled = False


class TopK(Intention2Basket):
    name = "int2ba-topk"
    plans_by_search = False
