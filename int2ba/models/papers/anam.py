"""ANAM as published (Bai et al., SIGIR 2018), and the two models that it is built up from."""

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Flags, Ints, row_numbers
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.models.interface import Scorer, Scores
from int2ba.models.papers.sequence import ECHO, MEMORY, Known, SequenceModel, listed
from int2ba.models.tokens import UNKNOWN, named
from int2ba.training.context import TrainingContext
from int2ba.training.loop import train_loop
from int2ba.training.sampler import Sampler

DIM = 50
RATE = 0.001
POSITIVE_WEIGHT = 500.0  # m over n


class Network(nn.Module):
    """Items, categories and customers share one table. Rows that act as factors are kept as their
    difference from one: a product of four small numbers would not learn, and a customer or a
    category without a row then changes nothing."""

    def __init__(self, tokens: int, attentive: bool) -> None:
        super().__init__()
        self.tokens = nn.Parameter(0.1 * torch.randn(tokens + 1, DIM))
        self.attention_tokens = (
            nn.Parameter(0.1 * torch.randn(tokens + 1, DIM)) if attentive else None
        )
        self.lstm = nn.LSTM(DIM, DIM, batch_first=True)
        with torch.no_grad():  # torch's gates are in the order: input, forget, candidate, output
            self.lstm.get_parameter("bias_ih_l0")[DIM : 2 * DIM] += MEMORY
            self.lstm.get_parameter("weight_ih_l0")[2 * DIM : 3 * DIM] = ECHO * torch.eye(DIM)

    def factor(self, table: Tensor, rows: Tensor) -> Tensor:
        return 1 + functional.embedding(rows, table) * (rows != UNKNOWN)[:, None]

    def in_basket(self, rows: Tensor) -> Tensor:
        """(items, 1 or 2) rows of each item and its category -> (items, DIM). Eqs. 1 to 5."""
        vector = functional.embedding(rows[:, 0], self.tokens)
        if self.attention_tokens is not None:
            vector = vector * self.factor(self.attention_tokens, rows[:, 0])
            for category in rows[:, 1:].T:
                vector = (
                    vector
                    * self.factor(self.tokens, category)
                    * self.factor(self.attention_tokens, category)
                )
        return vector

    def forward(self, rows: Tensor, past: ItemLists, real: Flags, customer: Tensor) -> Tensor:
        """-> (visits, DIM): the customer's vector times the LSTM's last state, as in eq. 7."""
        used, item = np.unique(past.item, return_inverse=True)
        used_, item_, start = (
            torch.from_numpy(a).to(rows.device) for a in (used, item, past.start)
        )
        pooled = functional.embedding_bag(
            item_, self.in_basket(rows[used_]), start, mode="sum", include_last_offset=True
        ).view(*real.shape, DIM)
        # Move each history to the front, so that the LSTM starts at its first real basket.
        count = torch.from_numpy(real.sum(axis=1)).to(rows.device)
        order = (torch.arange(real.shape[1], device=rows.device) - count[:, None]) % real.shape[1]
        states, _ = self.lstm(pooled.take_along_dim(order[..., None], dim=1))
        last = (
            states[torch.arange(len(count), device=rows.device), count - 1] * (count > 0)[:, None]
        )
        return last * self.factor(self.tokens, customer)


def weighted_cross_entropy(logits: Tensor, row: Tensor, item: Tensor) -> Tensor:
    """Eq. 8 over the softmax of eq. 7, summed over all items. (`row`, `item`) were bought.

    The softmax leaves the weight next to no effect. A sigmoid for each item, under which it would
    have one, ranked a third worse on validation days.
    """
    log_chance = logits.log_softmax(dim=1)
    log_miss = torch.log1p(-log_chance.exp().clamp(max=1 - 1e-6))
    bought = (POSITIVE_WEIGHT * log_chance[row, item] - log_miss[row, item]).sum()
    return -(bought + log_miss.sum()) / len(logits)


class Anam(SequenceModel):
    name = "anam"
    net: Network
    kinds: tuple[str, ...] = ("item_id", "category")
    window = 12
    batch = 200
    epochs = 10
    attentive = True  # and with a vector for each customer

    def build(self) -> Network:
        return Network(len(self.vocabulary), self.attentive)

    def tokens(self, context: TrainingContext, targets: Targets) -> pa.Array:
        owners = np.unique(targets.customer) if self.attentive else np.arange(0)
        customers = named("user_id", context.history.customers.ids.take(owners))
        return pa.concat_arrays([super().tokens(context, targets), customers])

    def train_on(
        self, sampler: Sampler, known: Known, targets: Targets, batches: list[Ints]
    ) -> None:
        context, net = sampler.context, self.net
        customers = self._customer_rows(context.history)

        def loss(chosen: Ints) -> Tensor:
            batch = targets.take(chosen)
            state = self._state(known, customers, batch.queries)
            logits = state @ functional.embedding(known.rows[:, 0], net.tokens).T
            true = known.renumbered(batch.bought)
            return weighted_cross_entropy(
                logits, self.tensor(row_numbers(true.start)), self.tensor(true.item)
            )

        work = context.progress(batches, f"Training {self.name}")
        train_loop(net, loss, work, [RATE] * len(batches), group=context.group)

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        known, customers = self.known(history), self._customer_rows(history)
        allowed = offered[known.items]
        vectors = self.net.tokens.detach()[known.rows[:, 0]]
        on_offer = vectors[self.tensor(allowed)]

        @torch.no_grad()
        def score(queries: Queries) -> Scores:
            state = self._state(known, customers, queries)
            if queries.among:
                return known.scores(state @ vectors.T, queries.among)
            return listed(state @ on_offer.T, known.items[allowed])

        return score

    def _customer_rows(self, history: History) -> Ints:
        """(customers + 1,). The last is for a stranger, whose number is -1."""
        return np.append(
            self.vocabulary.encode(named("user_id", history.customers.ids)) + 1, UNKNOWN
        )

    def _state(self, known: Known, customers: Ints, queries: Queries) -> Tensor:
        past, real = known.past(queries, self.window)
        return self.net(known.rows, past, real, self.tensor(customers[queries.visits.customer]))


class Nam(Anam):
    name = "nam"
    kinds = ("item_id",)


class Dream(Nam):
    """The paper's DREAM*: its loss and its LSTM, with no attention and no attributes."""

    name = "dream"
    attentive = False
