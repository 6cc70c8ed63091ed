"""Turns customers' baskets into items' daily sales, in bounded memory.

Each shard of customers sorts its lines by item. Then each shard of items adds up its own.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled, offsets
from int2ba.compute.blocks import in_threads, shards
from int2ba.compute.storage import Arrays, joined_pieces
from int2ba.data.baskets import Baskets
from int2ba.data.sales import (
    BASKETS,
    COLUMNS,
    LOG_GAP,
    LOG_PRICE,
    PRICED,
    QUANTITY,
    REPEATS,
    SMALL,
    Sales,
)

# `gap` is the days since the same customer last bought the item, and 0 the first time.
_WHOLE = dict.fromkeys(("day", "basket", "size", "gap"), np.int32)
LINE = np.dtype([*_WHOLE.items(), ("quantity", np.float32), ("price", np.float32)])


class Sorted(NamedTuple):
    """The ordinary baskets of one shard of customers."""

    start: Ints  # (items + 1,)
    lines: np.ndarray  # of LINE, by item
    open_day: Ints
    visitors: Ints


def sales_of(baskets: Baskets, items: int, folder: Path | None = None) -> Sales:
    """With `folder`, they are saved there."""
    largest, pieces = baskets.largest_ordinary(), baskets.shards()
    with ExitStack() as closing:
        spill = None
        if folder and len(pieces) > 1:
            spill = Path(closing.enter_context(TemporaryDirectory(dir=folder.parent)))

        def sort(customers: slice) -> Sorted:
            shard, first = baskets.shard(customers), int(baskets.start[customers.start])
            days = np.unique(shard.day[np.diff(shard.line_start) <= largest], return_counts=True)
            made = Sorted(*_by_item(shard, first, items, largest), *days)
            return Sorted(**joined_pieces([made._asdict()], spill / str(first))) if spill else made

        return Sales(**joined_pieces(_added_up(list(in_threads(sort, pieces))), folder))


def _added_up(parts: list[Sorted]) -> Iterator[Arrays]:
    open_day, place = np.unique(np.concatenate([p.open_day for p in parts]), return_inverse=True)
    visitors = np.bincount(place, np.concatenate([p.visitors for p in parts])).astype(np.int64)
    basket_start, rows = np.zeros_like(parts[0].start), 0
    for part in parts:
        basket_start += part.start
    whole = {"basket_start": basket_start, "open_day": open_day, "visitors": visitors}
    pieces = in_threads(partial(_of_items, parts, open_day), shards(basket_start))
    for number, (start, day, totals, basket) in enumerate(pieces):
        piece = {"start": start[min(number, 1) :] + rows, "day": day, "totals": totals}
        yield piece | {"basket": basket} | ({} if number else whole)
        rows += len(day)


def _of_items(parts: list[Sorted], open_day: Ints, items: slice) -> tuple[Ints, Ints, Floats, Ints]:
    start = np.stack([part.start[items.start : items.stop + 1] for part in parts])
    lines = [
        part.lines[own[0] : own[-1]].view(np.uint8) for part, own in zip(parts, start, strict=True)
    ]
    start += (offsets(start[:, -1] - start[:, 0])[:-1] - start[:, 0])[:, None]
    return _add_up(np.concatenate(lines).view(LINE), np.ascontiguousarray(start.T), open_day)


@compiled
def _by_item(baskets: Baskets, first: int, items: int, largest: int) -> tuple[Ints, np.ndarray]:
    """`first` is the number of the first basket in the whole history."""
    start = np.zeros(items + 1, np.int64)
    for basket in range(len(baskets.day)):
        low, high = baskets.line_start[basket], baskets.line_start[basket + 1]
        for line in range(low, high):
            start[baskets.item[line] + 1] += high - low <= largest
    start = start.cumsum()
    lines, place = np.empty(start[-1], LINE), start[:-1].astype(np.int32)
    last_basket = np.full(items, -1, np.int32)
    for customer in range(len(baskets.start) - 1):
        for basket in range(baskets.start[customer], baskets.start[customer + 1]):
            low, high = baskets.line_start[basket], baskets.line_start[basket + 1]
            for line in range(low, high):
                item, day = baskets.item[line], baskets.day[basket]
                before = (
                    last_basket[item] if last_basket[item] >= baskets.start[customer] else basket
                )
                last_basket[item] = basket
                if high - low <= largest:
                    out = lines[place[item]]
                    out.day, out.basket, out.size = day, first + basket, high - low
                    out.gap = day - baskets.day[before]
                    out.quantity, out.price = baskets.quantity[line], baskets.price[line]
                    place[item] += 1
    return start, lines


@compiled
def _add_up(lines: np.ndarray, start: Ints, open_day: Ints) -> tuple[Ints, Ints, Floats, Ints]:
    """`start` is (items + 1, shards) in `lines`. -> `start`, `day`, `totals` and `basket`."""
    number = np.zeros(open_day[-1] - open_day[0] + 1, np.int32)
    number[open_day - open_day[0]] = np.arange(len(open_day))
    count, row_of = np.zeros(len(open_day), np.int64), np.empty(len(open_day), np.int64)
    place = np.empty(len(open_day), np.int64)
    row_start, most = np.zeros(len(start), np.int64), min(len(lines), len(start) * len(open_day))
    day, totals = np.empty(most, np.int32), np.empty((most, COLUMNS), np.float32)
    holders, rows, held = np.empty(len(lines), np.int32), 0, 0
    for item in range(len(start) - 1):
        low, high = len(open_day), 0
        for shard in range(start.shape[1]):
            for n in range(start[item, shard], start[item + 1, shard]):
                sold_on = number[lines[n].day - open_day[0]]
                count[sold_on] += 1
                low, high = min(low, sold_on), max(high, sold_on + 1)
        for sold_on in range(low, high):
            if count[sold_on]:
                row_of[sold_on], place[sold_on], day[rows] = rows, held, open_day[sold_on]
                totals[rows] = 0
                rows, held, count[sold_on] = rows + 1, held + count[sold_on], 0
        row_start[item + 1] = rows
        for shard in range(start.shape[1]):
            for n in range(start[item, shard], start[item + 1, shard]):
                line = lines[n]
                sold_on = number[line.day - open_day[0]]
                row, holders[place[sold_on]] = row_of[sold_on], line.basket
                place[sold_on] += 1
                totals[row, BASKETS] += 1
                totals[row, SMALL] += 1 / line.size
                totals[row, QUANTITY] += np.log1p(line.quantity)
                if line.gap > 0:
                    totals[row, REPEATS] += 1
                    totals[row, LOG_GAP] += np.log(line.gap)
                if line.price > 0:
                    totals[row, PRICED] += 1
                    totals[row, LOG_PRICE] += np.log(line.price)
    return row_start, day[:rows], totals[:rows], holders
