from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import torch

import int2ba
from int2ba.models.default.model import Int2Ba
from int2ba.operations.rollback import Undo, rollback
from int2ba.pipeline.gate import decide
from int2ba.pipeline.job import RunRequest, run_job
from int2ba.settings.loading import load_settings
from tests.commands import cli
from tests.shops import day, frame, query


@pytest.mark.parametrize(
    ("means", "named", "winner"),
    [
        ({"new": 0.30, "live": 0.20, "trend": 0.10}, False, "new"),
        ({"new": 0.199, "live": 0.20, "trend": 0.10}, False, "new"),
        ({"new": 0.15, "live": 0.20, "trend": 0.10}, False, "live"),
        ({"new": 0.15, "live": 0.10, "trend": 0.20}, False, "trend"),
        ({"live": 0.10, "trend": 0.20}, False, "trend"),
        ({"new": 0.10, "trend": 0.20}, True, "new"),
        ({"new": 0.05, "live": 0.10, "trend": 0.20}, True, "live"),
        ({"trend": 0.20}, True, "trend"),
        ({"new": 0.15, "trend": 0.20, "buy-again": 0.25}, False, "buy-again"),
        ({"new": 0.193, "trend": 0.10, "buy-again": 0.20}, False, "buy-again"),
        ({"new": 0.193, "live": 0.20, "trend": 0.10}, False, "new"),
        ({"trend": 0.10, "buy-again": 0.20}, False, "buy-again"),
        ({"new": 0.10, "trend": 0.15, "buy-again": 0.20}, True, "new"),
    ],
)
def test_who_plans(means, named, winner):
    noise = np.random.default_rng(0).normal(0, 0.1, (3, 1000))
    ndcg = {
        role: mean + n - n.mean() for (role, mean), n in zip(means.items(), noise, strict=False)
    }
    assert decide(ndcg, np.arange(1000), named)[0] == winner


def test_buy_again_plans_where_it_is_best():
    """Each customer has a staple, and a crowd passes for a fad that is over by the next day."""
    staples = [(f"c{n}", n % 2 + 2 * turn, f"staple{n}") for n in range(20) for turn in range(2)]
    fads = [(f"passer{on}-{n}", on, f"fad{on}") for n in range(20) for on in range(4)]
    results = int2ba.run(frame(*staples, *fads))
    assert set(results.next_baskets.source) == {"buy-again"}
    assert "no trained model. Trend did worse than buy-again" in results.run.chosen.reason
    assert int2ba.load().plan("c3", k=1, cart=["fad0"]).item_id.tolist() == ["staple3"]


@pytest.fixture
def bad_training(monkeypatch):
    learn = Int2Ba.learn

    def learn_backwards(self, *arguments):
        learn(self, *arguments)
        with torch.no_grad():
            self.net.head.last.weight *= -1

    monkeypatch.setattr(Int2Ba, "learn", learn_backwards)


def test_a_worse_model_is_kept_out_and_the_live_one_plans_on_fresh_data(home, shop, bad_training):
    int2ba.run(**shop.files, as_of=day(95), home=home)
    assert query(home, "select distinct as_of, model_version from next_baskets") == [
        (day(95), "int2ba-000001")
    ]
    [(decision, reason)] = query(home, "select gate_decision, gate_reason from runs offset 1")
    assert decision == "live" and "worse than the live model and trend" in reason
    assert [path.name for path in (home / "models").iterdir()] == ["int2ba-000001"]


@pytest.mark.parametrize(("model", "source"), [(None, "buy-again"), ("int2ba", "model")])
@pytest.mark.slow
def test_only_a_named_model_may_lose_to_counting(shop, bad_training, model, source):
    results = int2ba.run(**shop.files, model=model)
    assert set(results.next_baskets.source) == {source}
    assert f"trend {results.run.chosen.held_out.trend_ndcg_at_10:.3f}" in results.run.chosen.reason


@pytest.mark.slow
def test_a_rollback_restores_everything_and_holds_until_the_user_trains(home, shop):
    before, planned = query(home, "from next_baskets"), int2ba.load(home).plan("c1", k=30)
    launch = frame(*((f"c{n}", 80 + n % 12, "0-sorts-first") for n in range(15)))
    grown = pd.concat([shop.frame, launch])
    assert int2ba.run(grown, shop.items, as_of=day(95), home=home).run.chosen.decision == "new"

    assert cli("rollback", "--home", home).returncode == 0
    assert query(home, "from next_baskets") == before
    pd.testing.assert_frame_equal(int2ba.load(home).plan("c1", k=30), planned)
    assert query(home, "select status from runs") == [("published",), ("rolled back",)]
    assert "no earlier run" in cli("rollback", "--home", home).stderr

    night = int2ba.run(**shop.files, as_of=day(96), home=home).run
    assert (night.chosen.model_version, night.as_of) == ("int2ba-000001", day(96))

    assert int2ba.run(
        **shop.files, as_of=day(97), home=home, train="finetune"
    ).run.trained.new_version
    assert int2ba.run(**shop.files, as_of=day(100), home=home).run.trained.mode == "finetune"


@pytest.mark.parametrize("order", [{}, {"scheduled": True, "asked_training": "full"}])
@pytest.mark.slow
def test_routine_full_training_does_not_undo_a_rollback(home, shop, order):
    settings = load_settings(source=shop.files, home=home, train="full")
    int2ba.run(**shop.files, as_of=day(95), home=home)
    rollback(settings, Undo())
    run = run_job(settings, RunRequest(**order, due=datetime(2025, 4, 7, 13, tzinfo=UTC)))
    assert (run.trained.mode, run.chosen.model_version) == ("none", "int2ba-000001")
    assert "on hold" in run.warnings[-1]


@pytest.mark.slow
def test_old_runs_are_pruned_and_a_retried_rollback_goes_back_once(home, shop):
    for number in (92, 94, 96, 98):
        int2ba.run(**shop.files, as_of=day(number), home=home)
    assert sorted(path.name for path in (home / "runs").iterdir()) == ["000003", "000004", "000005"]
    assert len(list((home / "models").iterdir())) <= 3 and not list(home.rglob("extract.duckdb"))
    for _ in range(2):
        rollback(load_settings(home=home), Undo(key="the same task"))
    assert query(home, "select distinct as_of from next_baskets") == [(day(96),)]


def test_accuracy_compares_earlier_plans_with_what_was_bought(home, shop):
    plans = pd.DataFrame(
        query(home, "select user_id, list(item_id) from next_baskets where rank <= 10 group by 1")
    )
    planned = dict(plans.values)
    with pytest.raises(int2ba.DataError):
        int2ba.run("missing.csv", home=home)
    int2ba.run(**shop.files, as_of=day(92), home=home)
    rows = query(
        home, "select day, as_of, baskets, recall_at_10, buy_again_recall_at_10 from accuracy"
    )
    assert [row[:2] for row in rows] == [(day(90), day(90)), (day(91), day(90))]
    for when, _, baskets, recall, buy_again in rows:
        bought = shop.frame[shop.frame.purchased_at == when].groupby("user_id").item_id.agg(set)
        recalls = [
            len(b & set(planned[user])) / len(b) for user, b in bought.items() if user in planned
        ]
        assert (baskets, recall) == (len(recalls), pytest.approx(np.mean(recalls)))
        assert 0 < buy_again < 1
    assert query(home, "select status from runs") == [("published",), ("failed",), ("published",)]
