"""An item exists from when the item file lists it, and changes no plan until it sells."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import int2ba
from int2ba.data.history import History
from int2ba.store.home import Home
from tests.shops import day, frame, query


def test_items_that_never_sold_are_kept_and_change_nothing(first_night, shop, tmp_path):
    unsold = pd.DataFrame({"item_id": ["0 first", "i10 between", "z last"], "category": "0 Unsold"})
    items = pd.concat([shop.catalogue.to_pandas(), unsold])
    run = int2ba.run(shop.transactions, items, as_of=day(90), home="home", device="cpu").run
    history = History.load(Home(tmp_path / "home").folder(run).history)
    assert history.items.ids.filter(~history.has_sold).to_pylist() == unsold.item_id.tolist()
    assert history.catalogue["category"][0].as_py() == "0 Unsold"
    plans, chances = (
        f"select {c} from next_baskets" for c in ("* exclude probability", "probability")
    )
    for sql in (plans, "from intentions", "select items from runs"):
        assert query(tmp_path / "home", sql) == query(first_night, sql)
    # A sum over the catalogue is rounded otherwise when zeros shift its terms.
    assert_allclose(query(tmp_path / "home", chances), query(first_night, chances), atol=2e-6)
    planner = int2ba.load("home")
    assert "0 first" not in set(planner.plan("c1", k=100).item_id)
    assert planner.plan("c1", cart=["not listed"]).equals(planner.plan("c1"))


def test_an_item_seen_only_on_later_days_does_not_exist_yet(tmp_path):
    purchases = frame(("a", 0, "milk"), ("a", 5, "kite")).assign(category="Goods")
    run = int2ba.run(purchases, as_of=day(5), home="home").run
    history = History.load(Home(tmp_path / "home").folder(run).history)
    assert history.items.ids.to_pylist() == ["milk"]


def test_categories_of_unsold_items_alone_cannot_keep_a_rule():
    items = pd.DataFrame({"item_id": ["other"], "category": ["Wine"]})
    with pytest.raises(int2ba.DataError, match="no item has a category"):
        int2ba.run(frame(("a", 0, "milk")), items, rules={"blocked_categories": ["Wine"]})
