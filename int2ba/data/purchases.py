"""Groups lines into purchases: the distinct items that one customer bought on one day."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled

# Sums of whole millionths and ten-thousandths do not depend on the order of the lines, so the same
# data gives the same plans. A larger number than these is a barcode in the wrong column.
PARTS_OF_A_UNIT, PARTS_OF_AN_AMOUNT = 1e6, 1e4
MOST_UNITS, MOST_PAID = 1e12, 1e14


class Purchases(NamedTuple):
    """By customer, day and item."""

    customer: Ints
    day: Ints
    item: Ints
    quantity: Floats
    price: Floats  # paid for one unit; 0 when unknown


@compiled
def grouped(customer: Ints, day: Ints, item: Ints, quantity: Floats, amount: Floats) -> Purchases:
    """From lines in any order, with customers numbered from zero. An unknown amount is zero."""
    end = np.bincount(customer).cumsum()
    start, lines = end.copy(), np.empty(len(customer), np.int32)
    for line in range(len(customer) - 1, -1, -1):
        start[customer[line]] -= 1
        lines[start[customer[line]]] = line
    keys = (day[lines].astype(np.int64) << 32) + item[lines]
    numbers, sums = np.empty((3, len(lines)), np.int32), np.empty((2, len(lines)))
    count = 0
    for owner in range(len(end)):
        order = _sorting(keys[start[owner] : end[owner]]) + start[owner]
        units = priced = paid = 0.0
        for n, place in enumerate(order):
            line = lines[place]
            own = np.rint(quantity[line] * PARTS_OF_A_UNIT) if quantity[line] < MOST_UNITS else 0.0
            units += own
            if 0 < amount[line] < MOST_PAID:
                priced, paid = priced + own, paid + np.rint(amount[line] * PARTS_OF_AN_AMOUNT)
            if n + 1 == len(order) or keys[order[n + 1]] != keys[place]:
                numbers[0, count], numbers[1, count] = owner, day[line]
                numbers[2, count] = item[line]
                sums[0, count] = units / PARTS_OF_A_UNIT if units else 1
                sums[1, count] = paid * (PARTS_OF_A_UNIT / PARTS_OF_AN_AMOUNT) / max(priced, 1)
                sums[1, count] *= priced > 0
                units = priced = paid = 0.0
                count += 1
    return Purchases(
        numbers[0, :count], numbers[1, :count], numbers[2, :count], sums[0, :count], sums[1, :count]
    )


@compiled
def _sorting(keys: Ints) -> Ints:
    """For the few lines that most customers have, counting has no branch to mispredict."""
    if len(keys) > 400:
        return np.argsort(keys)
    order = np.empty(len(keys), np.int64)
    for n in range(len(keys)):
        place = 0
        for other in range(n):
            place += keys[other] <= keys[n]
        for other in range(n + 1, len(keys)):
            place += keys[other] < keys[n]
        order[place] = n
    return order
