"""A shop's intentions as the default model keeps them: the tokens' vectors, the recognizer that
sorts items by them, and each intention's number and name."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from int2ba.compute.arrays import Floats, Ints
from int2ba.data.history import History
from int2ba.data.vocabulary import Vocabulary
from int2ba.features.meanings import DIM, Meanings
from int2ba.models.default import embedding, grouping
from int2ba.models.default.embedding import Anchors, Sample, unit_length
from int2ba.models.default.naming import Titles
from int2ba.models.default.placing import Tokens, beside

ARRAYS, TITLES = "intentions.safetensors", "intentions.json"
LATEST_DAYS = 28  # whose baskets place an item that the tokens do not


@dataclass(frozen=True)
class IntentionSpace:
    tokens: Tokens
    filter: Floats  # (intentions, DIM - 1) the recognizer's
    titles: Titles

    @classmethod
    def learned(cls, history: History, sample: Sample, earlier: "IntentionSpace | None") -> Self:
        """Intentions that go on from `earlier` ones keep their numbers and names."""
        demand, anchors = sample.demand, embedding.find_anchors(history, sample)
        was = earlier.meanings(history).intention if earlier else np.zeros(len(demand), np.int8)
        tokens = Tokens.of(anchors.tokens, anchors.vector, len(anchors.vector)).with_hints(
            history, sample
        )
        centres = grouping.recognised(anchors, _centres(anchors, demand, was))
        space = cls(tokens, centres, earlier.titles if earlier else Titles([], [], 0))
        now = space.meanings(history).intention
        return replace(space, titles=space.titles.carried(history, demand, was, now, len(centres)))

    def refreshed(self, history: History, through: int) -> Self:
        """With hints for the items that have begun to sell. The intentions stay as they are."""
        return replace(self, tokens=self.tokens.with_hints(history, Sample.of(history, through)))

    def meanings(self, history: History) -> Meanings:
        row, vectors = self.tokens.placed(history)
        intention = grouping.likeliest(vectors, self.filter).astype(np.int8)[row]
        vector = np.column_stack([np.ones(len(vectors), np.float32), vectors])
        return Meanings(row, vector, intention, len(self.filter))

    def numbers(self, history: History, meanings: Meanings) -> Ints:
        """(items,) each one's intention as users see it, or 0.

        No score reads this, so it may use the days that the weights have not seen.
        """
        intention = meanings.intention.copy()
        if len(unplaced := np.flatnonzero(history.has_sold & (intention == 0))):
            latest = Sample.of(history, int(history.baskets.day.max()), LATEST_DAYS)
            vectors = beside(latest, meanings.row, meanings.vector[:, 1:], unplaced)
            intention[unplaced] = grouping.likeliest(vectors, self.filter)
        return np.array([0, *self.titles.numbers])[intention]

    def save(self, folder: Path) -> None:
        arrays = {"vector": self.tokens.vector, "is_anchor": self.tokens.is_anchor}
        (folder / ARRAYS).write_bytes(safetensors.numpy.save(arrays | {"filter": self.filter}))
        (folder / TITLES).write_text(json.dumps(self.titles._asdict(), indent=1))

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary) -> Self:
        arrays = safetensors.numpy.load((folder / ARRAYS).read_bytes())
        tokens = Tokens(vocabulary, arrays["vector"], arrays["is_anchor"])
        return cls(tokens, arrays["filter"], Titles(**json.loads((folder / TITLES).read_bytes())))


def _centres(anchors: Anchors, demand: Floats, intention: Ints) -> Floats:
    """Where the items of each earlier intention lie among the new anchors."""
    member = (anchors.of_item >= 0) & (intention > 0)
    sums = np.zeros((intention.max(), DIM - 1), np.float32)
    vectors = anchors.vector[anchors.of_item[member]] * np.sqrt(demand[member, None])
    np.add.at(sums, intention[member] - 1, vectors)
    return unit_length(sums[sums.any(axis=1)])
