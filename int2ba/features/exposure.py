"""The chances that a customer had to buy the item, going by what sold when they came.

Never having bought it says little if it was not on the shelf, and buying it says little if
everyone did. The past is cut into PERIODS, which grow longer with age.
"""

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled
from int2ba.data.sales import BASKETS, Sales
from int2ba.features.past import Basket
from int2ba.features.records import Record

FEATURES = {
    "expected": "20 × their lines of late, each times the item's share of its period's lines",
    "over_expected": "days_90 over those lines",
    "expected_since": "10 × such lines, in full, in the periods after they last bought it",
    "share_when_bought": "SCALE × its share of the lines in the period when they last bought it",
}
ENDS = (1, 2, 4, 7, 11, 17, 25, 36, 52, 75, 110, 160, 230, 330, 400)  # in days ago
PERIOD = np.searchsorted(ENDS, np.arange(ENDS[-1] + 2)).astype(np.uint8)
PERIODS, SCALE = len(ENDS) + 1, 20_000
TALLY = np.dtype((np.record, [(name, np.float32, PERIODS) for name in ("lines", "days_90")]))


@compiled
def shares(sales: Sales, items: Ints, rows: int, today: int) -> Floats:
    """(rows, PERIODS) of the shop's lines. The first rows are for `items`, and the rest zero."""
    found, lines = np.zeros((rows, PERIODS), np.float32), np.ones(PERIODS)
    for n, item in enumerate(items):
        for row in range(sales.start[item], sales.start[item + 1]):
            if sales.day[row] >= today:
                break
            found[n, _period(today - sales.day[row])] += sales.totals[row, BASKETS]
        for period in range(PERIODS):
            lines[period] += found[n, period]
    found *= (1 / lines).astype(np.float32)
    return found


@compiled
def add_basket(tally: Record, basket: Basket) -> None:
    period = _period(int(basket.ago))
    tally.lines[period] += basket.size
    tally.days_90[period] += basket.size * basket.days_90


@compiled
def finish(row: Record, tally: Record, shares: Floats, item_row: int) -> None:
    expected = since = np.float32(0)
    for period in range(PERIODS):
        expected += shares[item_row, period] * tally.days_90[period]
    row.expected, row.over_expected = 20 * expected, (row.days_90 + 0.1) / (expected + 0.1)
    if row.times > 0:
        last = _period(int(row.days_since))
        for period in range(last):
            since += shares[item_row, period] * tally.lines[period]
        row.expected_since, row.share_when_bought = 10 * since, SCALE * shares[item_row, last]


@compiled
def _period(ago: int) -> int:
    return PERIOD[min(ago, len(PERIOD) - 1)]
