"""Shops small enough to work out by hand, and their features as tables."""

import numpy as np
import pandas as pd
import pyarrow as pa

from int2ba.data.days import day_number
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.features.habits import habits
from int2ba.features.layout import HABITS
from int2ba.features.meanings import DIM, Meanings
from int2ba.features.shop import shop_day
from tests.shops import day, frame, history_of


def shop_of(*baskets, **attributes):
    """A line is "tea", or "tea*3@2" for three at a price of 2. An attribute is, for example,
    category={"dairy": "milk cream"}; it may name items that never sold."""
    purchases = frame(*baskets)
    parts = purchases.item_id.str.extract(r"(\w+)(?:\*([\d.]+))?(?:@([\d.]+))?")
    purchases = purchases.assign(
        item_id=parts[0], quantity=parts[1].astype(float), price=parts[2].astype(float)
    )
    labels = {
        name: {item: label for label, items in groups.items() for item in items.split()}
        for name, groups in attributes.items()
    }
    items = pd.DataFrame(labels).reset_index(names="item_id")
    return history_of(purchases, pa.Table.from_pandas(items) if labels else None)


def on(number):
    return day_number(day(number))


def listed(history, items):
    return ItemLists.of([history.items.encode(pa.array(items.split(), pa.string()))])


def ids(history, items):
    return history.items.ids.take(items).to_pylist()


def visit_of(history, user, number):
    """The customer's visit on that day, knowing their earlier baskets."""
    customer = np.array([history.customers.find(user)])
    return Queries.of_customers(history.baskets, customer, on(number)).visits


def described(history, user, number):
    """A row of HABITS for every item of the catalogue."""
    items = np.arange(len(history.items))
    visits, shop = visit_of(history, user, number), shop_day(history, on(number))
    matrix = habits_of(history, visits, shop, ItemLists.of([items]))
    return pd.DataFrame(matrix, ids(history, items), HABITS)


def habits_of(history, visits, shop, chosen):
    matrix = np.zeros((len(chosen.item), 1 + len(HABITS)), np.float32)[:, 1:]  # as the model asks
    habits(history.baskets, visits, shop, chosen, matrix)
    return matrix


def meanings_of(history, **intentions):
    """Each intention's items, such as first="milk tea", get a vector unlike the rest."""
    intention = np.zeros(len(history.items), np.int8)
    for number, items in enumerate(intentions.values(), 1):
        intention[listed(history, items).item] = number
    vector = np.eye(len(intentions) + 1, DIM, dtype=np.float32)
    vector[:, 0] = 1
    return Meanings(intention.astype(np.int32), vector, intention, len(intentions))


def assert_worked(found, by_hand):
    """`found` and `by_hand` map names to values."""
    for name, expected in by_hand.items():
        np.testing.assert_allclose(found[name], expected, rtol=2e-5, err_msg=name)
