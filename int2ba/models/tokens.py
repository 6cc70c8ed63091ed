"""Names the rows of an embedding table, so that weights survive a changing catalogue."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import nn

from int2ba.compute.arrays import Ints
from int2ba.data.history import History
from int2ba.data.vocabulary import Vocabulary

UNKNOWN = 0  # the row of every token that the vocabulary lacks; it stays zero


def named(kind: str, values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Tokens such as "category:milk"."""
    text = pa.large_string()
    joined = pc.binary_join_element_wise(pa.scalar(kind, text), values, pa.scalar(":", text))
    return joined.combine_chunks() if isinstance(joined, pa.ChunkedArray) else joined


def item_tokens(history: History, through: int, kinds: Sequence[str], least: int) -> pa.Array:
    """The tokens of what had sold by `through`. An item's id needs `least` baskets to earn one."""
    sold = history.sales.sold_before(through + 1)
    return pa.concat_arrays(
        named(kind, history.catalogue[kind]).filter(sold >= (least if kind == "item_id" else 1))
        for kind in kinds
    )


def item_rows(vocabulary: Vocabulary, history: History, kinds: Sequence[str]) -> Ints:
    """(items, kinds) each item's rows in the embedding table."""

    def rows(kind: str) -> Ints:
        if kind == "item_id":
            return vocabulary.encode(named(kind, history.items.ids)) + 1
        found = vocabulary.encode(named(kind, history.catalogue.labels[kind].ids)) + 1
        return np.append(UNKNOWN, found)[history.catalogue.attributes[kind]]

    return np.column_stack([rows(kind) for kind in kinds]).astype(np.int64)


@torch.no_grad()
def carry_over(old: nn.Module, was: Vocabulary, new: nn.Module, now: Vocabulary) -> None:
    """Copies weights to a network with a larger vocabulary. New tokens keep their fresh rows."""
    rows = torch.from_numpy(np.append(UNKNOWN, now.encode(was.ids) + 1))
    weights = old.state_dict()
    for name, target in new.state_dict().items():
        if name.endswith("tokens"):
            target[rows] = weights[name].to(target.device)
        else:
            target.copy_(weights[name])
