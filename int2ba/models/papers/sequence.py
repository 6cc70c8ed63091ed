"""What the published models share: each reads a window of baskets and scores all known items."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from int2ba.compute.arrays import Flags, Ints, spans
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.errors import DataError
from int2ba.models.interface import Scores
from int2ba.models.learning import Learner, TrainingContext
from int2ba.models.tokens import UNKNOWN, item_rows, item_tokens
from int2ba.models.windows import latest_baskets

FEWEST_SALES = 10  # both papers drop rarer items
FEWEST_STEPS = 300
LISTED = 120


class Known(NamedTuple):
    """The items of one catalogue that have an embedding. Its lists number items among these."""

    items: Ints  # their places in the catalogue
    number: Ints  # (catalogue,) their places among the known; -1 for the others
    rows: Tensor  # (known, kinds) in the embedding table

    def bags(self, baskets: Baskets, first_line: Ints, end_line: Ints) -> ItemLists:
        start, lines = spans(first_line.ravel(), end_line.ravel())
        item = self.number[baskets.item[lines]]
        return ItemLists(start, item).keep(item >= 0)

    def targets(self, baskets: Baskets, chosen: Ints) -> ItemLists:
        return self.bags(baskets, baskets.line_start[chosen], baskets.line_start[chosen + 1])

    def context(self, baskets: Baskets, visits: Visits, window: int) -> tuple[ItemLists, Flags]:
        """(visits * steps) baskets, and (visits, steps) which of them are real."""
        longest = int((visits.end - visits.first).max())
        steps = latest_baskets(baskets, visits, min(window, max(longest, 1)))
        return self.bags(baskets, steps.first_line, steps.end_line), steps.real


class SequenceModel(Learner):
    kinds: tuple[str, ...] = ("item_id",)
    window: int  # baskets of context
    batch: int
    epochs: int
    most_baskets = 80_000  # to train on

    @abstractmethod
    def train_on(self, lesson: TrainingContext, known: Known, batches: list[Ints]) -> None: ...

    def tokens(self, lesson: TrainingContext, targets: Ints) -> pa.Array:
        return item_tokens(lesson.history, lesson.through, self.kinds, FEWEST_SALES)

    def learn(self, lesson: TrainingContext) -> None:
        if lesson.since is None:
            targets, epochs = lesson.targets(self.most_baskets), self.epochs
        else:
            new = lesson.unseen()
            targets, epochs = np.append(new, lesson.rehearsed(new)), 1
        self.grow(self.tokens(lesson, targets), lesson)
        known = self.known(lesson.history)
        if len(known.items) < 2:
            raise DataError(f"{self.name} needs items that sold at least {FEWEST_SALES} times.")
        batches = lesson.batches(lesson.team.share(targets), self.batch, epochs, FEWEST_STEPS)
        self.train_on(lesson, known, batches)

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
