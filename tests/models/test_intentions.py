"""The default model finds the purposes that were planted in a shop, and keeps them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies

from int2ba.data.days import day_number
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.features.intention import courses
from int2ba.models.default.embedding import Sample
from int2ba.models.default.model import Int2Ba
from int2ba.models.default.space import IntentionSpace
from int2ba.training.context import TrainingContext
from tests.shops import day, frame, history_of

PURPOSES = ("baby", "grill", "laundry", "baking")
LAST = day_number(day(99))


def purchases(purposes=PURPOSES, seed=0):
    """Each customer has two purposes, and serves them in turn. A purpose has eight items."""
    random = np.random.default_rng(seed)
    own = [random.permutation(purposes)[:2] for _ in range(120)]
    return frame(
        *(
            (
                f"c{n}",
                number,
                " ".join(f"{own[n][turn % 2]}{i}" for i in random.integers(8, size=3)),
            )
            for n in range(120)
            for turn, number in enumerate(range(n % 10, 100, 10))
        )
    )


def shop_with(kind, lines=None):
    """The item file also lists items 8 and 9 of each purpose, which have never sold."""
    lines = purchases() if lines is None else lines
    purpose = pd.Series(lines.item_id.str[:-1].unique()).repeat(10)
    ids = purpose + np.tile(np.arange(10), purpose.nunique()).astype(str)
    labels = {"name": "Best " + purpose + " no. " + ids.str[-1], "category": purpose.str.upper()}
    items = pd.DataFrame({"item_id": ids} | ({kind: labels[kind]} if kind else {}))
    return history_of(lines, pa.Table.from_pandas(items, preserve_index=False))


def space_of(history, earlier=None):
    return IntentionSpace.learned(history, Sample.of(history, LAST), earlier)


def titled(space, history):
    """Each item's intention, as its number and name."""
    names = dict(zip(*space.titles[:2], strict=True))
    numbers = space.numbers(history, space.meanings(history))
    return {
        item: (n, names.get(n))
        for item, n in zip(history.items.ids.to_pylist(), numbers, strict=True)
    }


@pytest.mark.parametrize(("kind", "spelt"), [("name", str.lower), ("category", str.upper)])
def test_they_are_the_purposes_and_bear_the_shops_labels_also_for_unsold_items(kind, spelt):
    history = shop_with(kind)
    found = titled(space_of(history), history)
    assert {item: name for item, (_, name) in found.items()} == {
        item: spelt(item[:-1]) for item in found
    }
    assert sorted({number for number, _ in found.values()}) == [1, 2, 3, 4]


def test_with_no_labels_they_are_called_after_items_and_a_late_one_is_placed_by_its_baskets():
    late = frame(*((f"c{n}", 105, "grill1 grill2 grill8") for n in range(3)))
    history = shop_with(None, pd.concat([purchases(), late]))
    found = titled(space_of(history), history)
    assert found["grill8"] == found["grill0"] != found["baby0"] and found["grill9"] == (0, None)
    assert found["grill0"][1].count("grill") == 3


def test_where_baskets_hold_one_item_a_customers_history_stands_in():
    lines = purchases().drop_duplicates(["user_id", "purchased_at"])
    lines = lines[
        lines.item_id.str[:-1] == lines.groupby("user_id").item_id.transform("first").str[:-1]
    ]
    history = shop_with("name", lines)
    assert {name for _, name in titled(space_of(history), history).values()} == set(PURPOSES)


def test_numbers_and_names_outlive_a_retraining_and_none_is_used_twice():
    history = shop_with("name")
    before = titled(first := space_of(history), history)
    later = shop_with("category", purchases(("pets", *PURPOSES[1:], "school"), seed=1))
    after = titled(space_of(later, first), later)
    assert all(after[f"{purpose}0"] == before[f"{purpose}0"] for purpose in PURPOSES[1:])
    assert sorted(after[item][0] for item in ("pets0", "school0")) == [5, 6]
    assert after["pets0"][1] == "PETS"


@pytest.fixture(scope="module")
def trained():
    history, model = shop_with("name"), Int2Ba()
    model.fit(TrainingContext(history, day_number(day(89))))
    return history, model


def test_the_chains_know_whose_turn_it_is(trained):
    history, model = trained
    targets, meanings = (
        Targets.of_days(history.baskets, LAST - 9, LAST),
        model.space.meanings(history),
    )
    asked = targets.queries
    seen = courses(asked.baskets, asked.visits, asked.day, meanings, np.full(4, 0.25))
    served = meanings.intention[targets.bought.item[targets.bought.start[:-1]]]
    assert np.mean(model.net.chains(seen).argmax(dim=1).numpy() + 1 == served) > 0.95


def test_an_item_that_has_not_sold_goes_to_those_with_its_purpose(trained):
    history, model = trained
    targets = Targets.of_days(history.baskets, LAST - 9, LAST)
    unsold = history.items.encode(pa.array(sorted(f"{purpose}9" for purpose in PURPOSES)))
    asked = targets.queries
    among = Queries(
        asked.baskets, asked.visits, asked.day, among=ItemLists.of([unsold] * len(asked))
    )
    first = replay(model, history, Targets(among, targets.bought)).ranked.item[:, 0]
    bought = targets.bought.item[targets.bought.start[:-1]]
    assert np.mean(first // 10 == bought // 10) > 0.8  # ten items to a purpose


@pytest.mark.slow
@settings(max_examples=12)
@given(strategies.integers(1, 60), strategies.integers(1, 300), strategies.integers(1, 4))
def test_any_small_shop_trains_and_gets_finite_scores(customers, items, size):
    random = np.random.default_rng(items)
    lines = frame(
        *(
            (
                f"c{n % customers}",
                n // customers,
                " ".join(f"i{i}" for i in random.integers(items, size=size)),
            )
            for n in range(customers + 55)
        )
    )
    history, model = history_of(lines), Int2Ba()
    last = int(history.baskets.day.max())
    model.fit(TrainingContext(history, last))
    targets = Targets.of_days(history.baskets, last, last)
    for asked in (targets, targets.as_guests().with_carts(0.5, random)):
        assert np.isfinite(replay(model, history, asked).ranked.score).all()
    assert set(model.intentions(history)) - {-1} == set(model.intention_names())
