"""From scored candidates to full ranked lists: filter, cut, then refill."""

from typing import NamedTuple

import numpy as np

from int2ba.core.arrays import Flags, Floats, Ints, best_first, compiled
from int2ba.core.history import History
from int2ba.core.scoring import ItemLists, Scores
from int2ba.errors import TrainingError

NO_ITEM = -1
REFILL_STEP = 0.1  # how far below the row above a refilled row scores, at least


class Shelf(NamedTuple):
    """What may be planned on one day."""

    eligible: Flags  # (items,)
    best_sellers: Ints  # every eligible item, best first
    log_share: Floats  # (items,) of recent baskets


class Ranked(NamedTuple):
    item: Ints  # (visits, k), best first; NO_ITEM where the shop has no more to offer
    score: Floats  # (visits, k), never rising


def shelf(history: History, today: int) -> Shelf:
    sales = history.sales
    eligible = (np.diff(sales.start) > 0) & (sales.day.take(sales.start[:-1], mode="clip") < today)
    share = sales.recent_share(today)
    order = np.argsort(-share, kind="stable").astype(np.int32)
    return Shelf(eligible, order[eligible[order]], np.log(share + 1e-6))


def rank(scores: Scores, stock: Shelf, excluded: ItemLists, k: int) -> Ranked:
    if not np.isfinite(scores.score).all():
        raise TrainingError("The model gave scores that are not finite numbers.")
    return _rank(scores, stock, excluded, k)


@compiled
def _rank(scores: Scores, stock: Shelf, excluded: ItemLists, k: int) -> Ranked:
    visits = len(scores.start) - 1
    ranked = Ranked(np.full((visits, k), NO_ITEM, np.int32), np.zeros((visits, k), np.float32))
    barred_for = np.full(len(stock.eligible), -1, np.int32)
    for visit in range(visits):
        barred = excluded.item[excluded.start[visit] : excluded.start[visit + 1]]
        barred_for[barred] = visit
        first, end = scores.start[visit], scores.start[visit + 1]
        filled, score = 0, np.float32(0)
        for row in first + best_first(scores.score[first:end], k + len(barred)):
            item = scores.item[row]
            if filled < k and barred_for[item] != visit and stock.eligible[item]:
                score = scores.score[row]
                ranked.item[visit, filled], ranked.score[visit, filled] = item, score
                barred_for[item] = visit
                filled += 1
        for item in stock.best_sellers:
            if filled == k:
                break
            if barred_for[item] != visit:
                score = min(score - np.float32(REFILL_STEP), stock.log_share[item])
                ranked.item[visit, filled], ranked.score[visit, filled] = item, score
                filled += 1
    return ranked
