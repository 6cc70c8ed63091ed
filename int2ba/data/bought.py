"""What each visit's customer has bought before: how often, when, and how much of it."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists

LATEST = 5  # purchases that make a usual quantity


class Bought(NamedTuple):
    lists: ItemLists  # in item order
    # One of each for every item of the lists.
    times: Ints
    first_day: Ints
    last_day: Ints


@compiled
def bought_before(baskets: Baskets, visits: Visits, items: int, fewest_times: int) -> Bought:
    count = len(visits.first)
    most = (baskets.line_start[visits.end] - baskets.line_start[visits.first]).sum()
    start, found = np.zeros(count + 1, np.int64), np.empty((4, most), np.int32)
    seen_by = np.full(items, -1, np.int32)
    times, first_day, last_day = np.empty((3, items), np.int32)
    for visit in range(count):
        end = start[visit]
        for basket in range(visits.first[visit], visits.end[visit]):
            for item in baskets.item[baskets.line_start[basket] : baskets.line_start[basket + 1]]:
                if seen_by[item] != visit:
                    seen_by[item], times[item], first_day[item] = visit, 0, baskets.day[basket]
                times[item] += 1
                last_day[item] = baskets.day[basket]
                if times[item] == fewest_times:
                    found[0, end] = item
                    end += 1
        found[0, start[visit] : end].sort()
        for n in range(start[visit], end):
            item = found[0, n]
            found[1, n], found[2, n], found[3, n] = times[item], first_day[item], last_day[item]
        start[visit + 1] = end
    end = start[count]
    return Bought(ItemLists(start, found[0, :end]), found[1, :end], found[2, :end], found[3, :end])


@compiled
def usual_quantities(baskets: Baskets, customer: Ints, item: Ints) -> Floats:
    """For each pair, the middle one of their LATEST purchases of it; the lower one of two."""
    usual, taken = np.zeros(len(item), np.float32), np.empty(LATEST, np.float32)
    for n in range(len(item)):
        count = 0
        for basket in range(baskets.start[customer[n] + 1] - 1, baskets.start[customer[n]] - 1, -1):
            first, end = baskets.line_start[basket], baskets.line_start[basket + 1]
            line = first + np.searchsorted(baskets.item[first:end], item[n])
            if line < end and baskets.item[line] == item[n]:
                place = count
                while place and taken[place - 1] > baskets.quantity[line]:
                    taken[place] = taken[place - 1]
                    place -= 1
                taken[place] = baskets.quantity[line]
                count += 1
                if count == LATEST:
                    break
        usual[n] = taken[(count - 1) // 2] if count else 0
    return usual
