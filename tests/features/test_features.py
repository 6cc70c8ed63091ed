import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from int2ba.data.days import day_number
from int2ba.features.habits import habits
from int2ba.features.layout import FEATURES
from int2ba.features.shop import SCALE, shop_day
from int2ba.models.default.candidates import WIDE, candidates
from tests.shops import day, frame, history_of


def described(history, user, number):
    today, baskets = day_number(day(number)), history.baskets
    last = baskets.start[[history.customers.find(user) + 1]] - 1
    visits = baskets.visits_before(last, np.array([today]))
    if baskets.day[last[0]] < today:
        visits = visits._replace(end=last + 1)
    shop = shop_day(history, today)
    chosen = candidates(baskets, visits, shop, np.zeros((1, 0), np.int32), WIDE)
    ids = history.items.ids.take(chosen.item).to_pylist()
    return pd.DataFrame(habits(baskets, visits, shop, chosen), ids, FEATURES).sort_index()


def test_features_equal_a_count_by_hand():
    purchases = frame(
        ("a", 0, "milk tea"), ("a", 6, "milk"), ("a", 14, "milk cream"), ("b", 19, "tea")
    )
    items = pa.table({"item_id": ["milk", "cream", "tea"], "category": ["dairy", "dairy", None]})
    rows = described(history_of(purchases, items), "a", 20)
    columns = ["times", "days_since", "mean_gap", "last_gap", "category_times", "baskets"]
    assert rows[columns].T.to_dict("list") == {
        "cream": [1, 6, 0, 0, 3, 3],
        "milk": [3, 6, 7, 8, 3, 3],
        "tea": [1, 20, 0, 0, 0, 3],
    }
    assert rows.share_1.tolist() == [0, 0, SCALE]
    assert rows.share_ever.tolist() == pytest.approx(SCALE * np.array([1, 3, 2]) / 4)
    assert rows.days_7["milk"] == pytest.approx(sum(0.5 ** (n / 7) for n in (20, 14, 6)))


@pytest.mark.parametrize("user", ["c1", "c7", "c30"])
def test_nothing_from_the_target_day_or_later_enters(shop, history, user):
    earlier = history_of(shop.frame[shop.frame.purchased_at < day(70)], shop.catalogue)
    pd.testing.assert_frame_equal(described(history, user, 70), described(earlier, user, 70))


def test_a_visit_does_not_depend_on_the_others_in_its_block(history):
    baskets, shop = history.baskets, shop_day(history, day_number(day(100)))

    def features(customers):
        visits = baskets.next_visits(np.array(customers))
        chosen = candidates(baskets, visits, shop, np.zeros((len(customers), 0), np.int32), WIDE)
        return habits(baskets, visits, shop, chosen)

    together = features(list(range(40)))
    np.testing.assert_array_equal(together, np.vstack([features([n]) for n in range(40)]))
    assert np.isfinite(together).all() and together.min() >= 0


def test_a_thin_last_day_does_not_set_the_trend():
    usual = [(f"c{n}", number, "milk") for n in range(20) for number in range(10)]
    rows = described(history_of(frame(*usual, ("c0", 10, "odd"))), "c1", 11)
    assert rows.share_1.to_dict() == {"milk": SCALE, "odd": 0}
