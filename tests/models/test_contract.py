"""What every model must do."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch

from int2ba.data.baskets import Visits
from int2ba.data.days import day_number
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.baselines.counting import Trend
from int2ba.models.interface import Learner
from int2ba.models.manifest import Manifest
from int2ba.models.registry import model_class, model_names
from int2ba.models.versions import load_learner, save_version
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import BasketPlanner
from int2ba.shipped import SHIPPED
from int2ba.training.context import TrainingContext
from tests.shops import day, frame, history_of

CPU = torch.device("cpu")
THROUGH, TODAY = day_number(day(84)), day_number(day(100))


def trained(name, history, seed=0):
    model = model_class(name)(CPU)
    if isinstance(model, Learner):
        model.fit(TrainingContext(history, THROUGH, seed=seed))
    return model


def plans(model, history, rows=slice(None), **changes):
    everyone = Queries.of_customers(history.baskets, np.arange(len(history.customers)), TODAY)
    asked = replace(everyone.take(rows), **changes)
    return BasketPlanner(history, TODAY, model, Calibration()).plan(asked)


def copy_of(model, folder):
    save_version(model, Manifest(model.name, "", "", None, 0), folder)
    return load_learner(folder, CPU)


@pytest.fixture(scope="module")
def shop():
    """Everyone buys bread, and otherwise only from the aisle that their id begins with."""
    random = np.random.default_rng(0)
    baskets = [
        (
            f"{aisle}{n}",
            number,
            "bread " + " ".join(f"{aisle}{i}" for i in random.integers(10, size=4)),
        )
        for aisle in "ABC"
        for n in range(40)
        for number in range(n % 12, 100, 12)
    ]
    purchases = frame(*baskets)
    ids = pd.Series([*purchases.item_id.unique(), "A never sold"])
    return SimpleNamespace(
        frame=purchases, catalogue=pa.table({"item_id": ids, "category": ids.str[0]})
    )


@pytest.fixture(scope="module")
def history(shop):
    return history_of(shop.frame, shop.catalogue)


def share_from_own_aisle(model, history):
    first = history.items.ids.take(plans(model, history).item[:, :6].ravel()).to_pylist()
    owners = np.repeat(history.customers.ids.to_pylist(), 6)
    return np.mean([item[0] in (owner[0], "b") for item, owner in zip(first, owners, strict=True)])


def marked(name):
    """`make quick` tries one model of each family."""
    is_quick = name in ("int2ba", "trend", "buy-again", "popular", "tifu-knn", "int2ba-s", "dream")
    return pytest.param(name, marks=() if is_quick else pytest.mark.slow)


@pytest.fixture(scope="module", params=list(map(marked, model_names())))
def model(request, history):
    return trained(request.param, history)


@pytest.fixture
def learner(model):
    if not isinstance(model, Learner):
        pytest.skip("it has no weights")
    return model


def test_every_customer_gets_twenty_distinct_real_items(model, history):
    made = plans(model, history)
    assert made.item.shape == (len(history.customers), 20)
    assert made.item.min() >= 0 and made.item.max() < len(history.items)
    assert history.has_sold[made.item].all() and not history.has_sold.all()
    assert (np.diff(np.sort(made.item), axis=1) > 0).all()
    assert (np.diff(made.probability, axis=1) <= 0).all()
    assert made.probability.min() >= 0 and made.probability.max() <= 1


def test_an_empty_history_gets_a_full_list(model, history):
    nobody = Visits(np.array([-1]), np.array([5]), np.array([5]))
    assert len(set(plans(model, history, slice(1), visits=nobody).item[0]) - {-1}) == 20


def test_given_items_are_ranked_and_no_others(model, history):
    given = history.items.encode(pa.array(["A never sold", "A1", "B1", "C1"]))
    made = plans(model, history, among=ItemLists.of([given] * len(history.customers)))
    assert (np.sort(made.item[:, :4]) == given).all() and (made.item[:, 4:] == -1).all()
    aisles = history.items.ids.take(made.item[:, 0]).to_pylist()
    owners = history.customers.ids.to_pylist()
    own = np.mean([item[0] == owner[0] for item, owner in zip(aisles, owners, strict=True)])
    assert (own > 0.6) == (model.name != "popular")


def test_it_finds_the_planted_pattern(model, history):
    if model.name == "popular":
        assert set(plans(model, history).item[:, 0]) == {history.items.find("bread")}
        assert share_from_own_aisle(model, history) < 0.5
    else:
        assert share_from_own_aisle(model, history) > 0.6


def assert_blind_to_the_planned_day(model, shop):
    """Plans day 90 in shops that agree only up to the night before."""
    purchases = shop.frame.assign(quantity=1, amount=2)
    past = purchases[purchases.purchased_at < day(90)]
    shoppers = purchases[purchases.purchased_at == day(90)]
    # Everyone comes that day and the next, for other goods, in bulk and at another price.
    goods = pd.DataFrame({"item_id": ["A0", "B1", "C2"], "quantity": 5, "amount": 1})
    crowd = past[["user_id"]].drop_duplicates().merge(goods, how="cross")
    rush = pd.concat(crowd.assign(purchased_at=day(number)) for number in (90, 91))

    def planned(future):
        known = history_of(pd.concat([past, future]), shop.catalogue)
        targets = Targets.of_days(known.baskets, day_number(day(90)), day_number(day(90)))
        owners = known.customers.ids.take(targets.customer).to_pylist()
        ranked = replay(model, known, targets.where(np.isin(owners, shoppers.user_id))).ranked
        return ranked.item, ranked.score

    quiet = planned(shoppers)
    assert len(quiet[0]) == shoppers.user_id.nunique() > 0
    for future in (purchases[purchases.purchased_at >= day(90)], rush):
        np.testing.assert_equal(planned(future), quiet, err_msg="it saw the future")


def test_it_reads_nothing_from_the_planned_day_or_later(model, shop):
    assert_blind_to_the_planned_day(model, shop)


@pytest.mark.parametrize(("days", "baskets"), [(1, 0), (0, 1)])
def test_a_model_that_reads_the_planned_days_sales_or_basket_is_caught(shop, days, baskets):
    class Peeking(Trend):
        def scorer(self, history, today, offered):
            score = super().scorer(history, today + days, offered)
            return lambda q: score(replace(q, visits=q.visits._replace(end=q.visits.end + baskets)))

    with pytest.raises(AssertionError, match="it saw the future"):
        assert_blind_to_the_planned_day(Peeking(), shop)


def test_saving_and_loading_changes_no_plan(learner, history, tmp_path):
    loaded = copy_of(learner, tmp_path / "version")
    for ours, theirs in zip(plans(learner, history), plans(loaded, history), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    suffixes = {file.suffix for file in (tmp_path / "version").iterdir()}
    assert suffixes <= {".json", ".safetensors", ".txt"} and loaded.features == learner.features


def test_training_reads_no_day_after_its_last(learner, shop, history):
    if learner.name not in ("int2ba", "int2ba-s", "anam"):
        pytest.skip("it samples as another does")
    later = shop.frame.purchased_at > day(84)
    shuffled = shop.frame.copy()
    shuffled.loc[later, "item_id"] = shuffled.item_id[later].to_numpy()[::-1]
    other = trained(learner.name, history_of(shuffled, shop.catalogue))
    torch.testing.assert_close(other.net.state_dict(), learner.net.state_dict(), rtol=0, atol=0)


def test_fine_tuning_takes_in_new_customers_and_items(learner, shop, tmp_path):
    recent = shop.frame[shop.frame.purchased_at > day(84)]
    newcomers = recent.assign(user_id=recent.user_id + " new")
    launch = recent[::20].assign(item_id="0 sorts first")
    grown = history_of(pd.concat([shop.frame, newcomers, launch]), shop.catalogue)
    model = copy_of(learner, tmp_path / "version")
    model.fit(TrainingContext(grown, TODAY - 1, since=THROUGH))
    assert model.vocabulary.find("item_id:0 sorts first") >= 0
    assert learner.vocabulary.find("item_id:0 sorts first") < 0
    assert share_from_own_aisle(model, grown) > 0.6


@pytest.mark.slow
def test_the_models_need_neither_the_database_nor_the_settings():
    barred = ["duckdb", "pydantic", "great_expectations", "airflow", "typer", "filelock"]
    code = f"import sys; sys.modules.update(dict.fromkeys({barred}))\n"
    subprocess.run(
        [
            sys.executable,
            "-c",
            code
            + "import benchmarks.gpu\nfrom int2ba.models.registry import *\n"
            + "list(map(model_class, BUILT_IN))",
        ],
        check=True,
        cwd=SHIPPED,
    )
