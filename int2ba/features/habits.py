"""Describes each visit's candidates, in one pass over the customer's lines, oldest first.

Each group adds the lines to its own TALLY, which starts at zero, and then finishes its columns of
the candidate's row. It may read the columns of the groups before it.
"""

import numpy as np

from int2ba.compute.arrays import Floats, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists
from int2ba.features import category, customer, department, exposure, guess, repeat
from int2ba.features.layout import GROUPS, HABITS
from int2ba.features.past import Line, Past, seen_from
from int2ba.features.records import Records, record, records
from int2ba.features.shop import ShopDay

ROW = record(HABITS)
BY_GROUP = np.dtype((np.record, [(name, record(group)) for name, group in GROUPS.items()]))


def habits(baskets: Baskets, visits: Visits, shop: ShopDay, chosen: ItemLists, out: Floats) -> None:
    """Fills (candidates, HABITS) zeros, which may be some columns of a wider matrix."""
    _fill(baskets, visits, shop, chosen, records(out, ROW), records(out, BY_GROUP))


@compiled
def _fill(
    baskets: Baskets,
    visits: Visits,
    shop: ShopDay,
    chosen: ItemLists,
    rows: Records,
    groups: Records,
) -> None:
    """`groups` is `rows` again, with a field for each group, so that one can be copied whole."""
    row_of = np.full(len(shop.offered), -1, np.int32)
    bought_by = np.full(len(shop.offered), -1, np.int32)
    last_in = np.empty(len(shop.offered), np.int32)  # the basket, where `bought_by` is current
    longest = 0
    for visit in range(len(visits.first)):
        longest = max(longest, chosen.start[visit + 1] - chosen.start[visit])
    of_customer = np.zeros(len(visits.first), customer.TALLY)
    of_periods = np.zeros(len(visits.first), exposure.TALLY)
    # These three have a spare tally at the end, which stays zero and so clears the others.
    of_item = np.zeros(longest + 1, repeat.TALLY)
    of_category = np.zeros(shop.categories + 1, category.TALLY)
    of_department = np.zeros(shop.departments + 1, department.TALLY)
    for visit in range(len(visits.first)):
        first, end = visits.first[visit], visits.end[visit]
        low, high = chosen.start[visit], chosen.start[visit + 1]
        if low == high:
            continue
        for n in range(low, high):
            item = chosen.item[n]
            row_of[item] = n
            of_category[shop.category[item]] = of_category[-1]
            of_department[shop.department[item]] = of_department[-1]
            groups[n].trend = shop.trends[shop.trend_row[item]]

        days_90 = weekday = lines_90 = spent = 0.0
        for number in range(first, end):
            lines = range(baskets.line_start[number], baskets.line_start[number + 1])
            basket = seen_from(shop.today, baskets.day[number], end - number, len(lines))
            days_90, weekday = days_90 + basket.days_90, weekday + basket.weekday
            lines_90 += basket.days_90 * basket.size
            customer.add_basket(of_customer[visit], basket)
            exposure.add_basket(of_periods[visit], basket)
            for n in lines:
                item = baskets.item[n]
                trend_row = shop.trend_row[item]
                before = last_in[item] if bought_by[item] == visit else number
                line = Line(
                    quantity=baskets.quantity[n],
                    paid=baskets.price[n],
                    is_first=before == number,
                    gap=basket.day - baskets.day[before],
                    follows=before == number - 1,
                    trend=shop.trends[trend_row],
                    appeal=shop.appeal[trend_row],
                )
                bought_by[item], last_in[item] = visit, number
                spent += basket.days_90 * line.quantity * line.paid
                customer.add(of_customer[visit], basket, line)
                category.add(of_category[shop.category[item]], basket, line)
                department.add(of_department[shop.department[item]], basket, line)
                if row_of[item] >= low:
                    if line.is_first:
                        of_item[row_of[item] - low] = of_item[-1]
                    repeat.add(of_item[row_of[item] - low], basket, line)

        past = Past(shop.today, end - first, days_90, weekday, lines_90, spent, shop.has_last_year)
        if past.baskets > 0:
            customer.finish(rows[low], of_customer[visit], past)
        for n in range(low, high):
            item, row = chosen.item[n], rows[n]
            groups[n].customer = groups[low].customer
            if bought_by[item] == visit:
                repeat.finish(row, of_item[row_of[item] - low], past, shop.price[item])
            if past.baskets > 0 and shop.category[item] > 0:
                category.finish(row, of_category[shop.category[item]], past)
            if past.baskets > 0 and shop.department[item] > 0:
                department.finish(row, of_department[shop.department[item]], past)
            if past.baskets > 0:
                exposure.finish(row, of_periods[visit], shop.shares, shop.trend_row[item])
            guess.finish(row, past)
