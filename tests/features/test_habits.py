import numpy as np
import pandas as pd
import pytest

from int2ba.features.shop import shop_day
from int2ba.models.default.candidates import WIDE, candidates
from tests.features.tiny import described, habits_of, ids, on, visit_of
from tests.shops import day, history_of


def candidates_for(history, visits, shop):
    retrieved = np.zeros((len(visits.first), 0), np.int32)
    return candidates(history.baskets, visits, shop, retrieved, WIDE)


@pytest.mark.parametrize("user", ["c1", "c7", "c30"])
def test_nothing_from_the_target_day_or_later_enters(shop, history, user):
    def chosen(known):
        found = candidates_for(known, visit_of(known, user, 70), shop_day(known, on(70)))
        return ids(known, found.item)

    earlier = history_of(shop.frame[shop.frame.purchased_at < day(70)], shop.catalogue)
    assert chosen(history) == chosen(earlier)
    pd.testing.assert_frame_equal(described(history, user, 70), described(earlier, user, 70))


def test_a_visit_does_not_depend_on_the_others_in_its_block(history):
    baskets, shop = history.baskets, shop_day(history, on(100))

    def features(customers):
        visits = baskets.next_visits(np.array(customers))
        return habits_of(history, visits, shop, candidates_for(history, visits, shop))

    together = features(list(range(40)))
    np.testing.assert_array_equal(together, np.vstack([features([n]) for n in range(40)]))
    assert np.isfinite(together).all() and together.min() >= 0
