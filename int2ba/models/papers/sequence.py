"""What the published models share: each reads a window of baskets and scores all known items."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from int2ba.compute.arrays import Flags, Ints, row_numbers, spans
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.errors import DataError
from int2ba.models.interface import Scores
from int2ba.models.neural import NeuralModel
from int2ba.models.tokens import UNKNOWN, item_rows, item_tokens
from int2ba.models.windows import latest_baskets
from int2ba.training.context import TrainingContext
from int2ba.training.sampler import Sampler

FEWEST_SALES = 10  # both papers drop rarer items
FEWEST_STEPS = 300
LISTED = 120
# Neither paper says how its weights start. Ours start as a slowly fading sum of the baskets, so an
# item that was bought rates highly at once. From a random start, they learn mostly best sellers.
# Both values were chosen on validation days.
ECHO = 3.0  # times the identity: from a basket to the candidate state
MEMORY = 2.0  # added to the bias of the gate that keeps the old state


class Known(NamedTuple):
    """The items of one catalogue that have an embedding. Its lists number items among these."""

    items: Ints  # their places in the catalogue
    number: Ints  # (catalogue,) their places among the known; -1 for the others
    rows: Tensor  # (known, kinds) in the embedding table

    def renumbered(self, lists: ItemLists) -> ItemLists:
        item = self.number[lists.item]
        return ItemLists(lists.start, item).keep(item >= 0)

    def past(self, queries: Queries, window: int) -> tuple[ItemLists, Flags]:
        """(queries * steps) baskets, and (queries, steps) which of them are real."""
        baskets, visits = queries.baskets, queries.visits
        longest = int((visits.end - visits.first).max())
        steps = latest_baskets(baskets, visits, min(window, max(longest, 1)))
        start, lines = spans(steps.first_line.ravel(), steps.end_line.ravel())
        return self.renumbered(ItemLists(start, baskets.item[lines])), steps.real

    def scores(self, utility: Tensor, among: ItemLists) -> Scores:
        """(queries, known) utilities -> the log-softmax of those given items that are known."""
        start, item = self.renumbered(among)
        score = utility.log_softmax(dim=1).cpu().numpy()
        return Scores(start, self.items[item], score[row_numbers(start), item])


class SequenceModel(NeuralModel):
    kinds: tuple[str, ...] = ("item_id",)
    window: int  # baskets of context
    batch: int
    epochs: int
    most_baskets = 80_000  # to train on

    @abstractmethod
    def train_on(
        self, sampler: Sampler, known: Known, targets: Targets, batches: list[Ints]
    ) -> None:
        """Each batch has rows of `targets`."""

    def tokens(self, context: TrainingContext, targets: Targets) -> pa.Array:
        return item_tokens(context.history, context.through, self.kinds, FEWEST_SALES)

    def learn(self, context: TrainingContext, sampler: Sampler) -> None:
        if context.since is None:
            targets, epochs = sampler.recent(self.most_baskets), self.epochs
        else:
            new = sampler.unseen()
            targets, epochs = Targets.joined([new, sampler.rehearsed(new)]), 1
        self.grow(self.tokens(context, targets), context)
        known = self.known(context.history)
        if len(known.items) < 2:
            raise DataError(f"{self.name} needs items that sold at least {FEWEST_SALES} times.")
        targets = sampler.share(targets)
        batches = sampler.batches(len(targets), self.batch, epochs, FEWEST_STEPS)
        self.train_on(sampler, known, targets, batches)

    def known(self, history: History) -> Known:
        rows = item_rows(self.vocabulary, history, self.kinds)
        has_row = rows[:, 0] != UNKNOWN
        number = np.where(has_row, has_row.cumsum() - 1, -1)
        return Known(np.flatnonzero(has_row).astype(np.int32), number, self.tensor(rows[has_row]))


def listed(utility: Tensor, items: Ints, first: Ints | None = None) -> Scores:
    """(visits, items) utilities -> each visit's best, with log-softmax as the score.

    The columns in `first`, which is (visits, n), rank above all others.
    """
    score = utility.log_softmax(dim=1)
    if first is not None and first.size:
        columns = torch.from_numpy(first).to(score.device)
        own = score.gather(1, columns)
        lowest = own.min(dim=1, keepdim=True).values
        score = score.clamp(max=lowest - 0.01).scatter(1, columns, own)
    best = score.topk(min(LISTED, len(items)), dim=1)
    start = np.arange(len(score) + 1) * best.indices.shape[1]
    return Scores(
        start, items[best.indices.cpu().numpy().ravel()], best.values.cpu().numpy().ravel()
    )
