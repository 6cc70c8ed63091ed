import numpy as np

from int2ba.data.lists import ItemLists
from int2ba.features import week

BY_HAND = {"visit_chance": [250, 250, 500]}


def test_by_hand():
    out, chosen = np.zeros((3, 1), np.float32), ItemLists(np.array([0, 2, 2, 3]), np.arange(3))
    week.describe(np.array([0.25, 0.9, 0.5]), chosen, out)
    assert out[:, 0].tolist() == BY_HAND["visit_chance"]
