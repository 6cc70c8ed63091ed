from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import safetensors
import torch

from int2ba.data.days import day_number
from int2ba.data.targets import Targets
from int2ba.data.vocabulary import Vocabulary
from int2ba.errors import Int2BaError
from int2ba.evaluation.replay import replay
from int2ba.features.layout import CART, CART_SIGNALS, HABITS, SIGNALS
from int2ba.models.baselines.counting import Trend
from int2ba.models.default import feature_builder, starter
from int2ba.models.default.model import Int2Ba
from int2ba.models.default.signals import Reading, Signals
from int2ba.models.manifest import Manifest
from int2ba.models.papers.intention2basket import Network
from int2ba.models.tokens import carry_over
from int2ba.models.versions import load_learner
from int2ba.training.context import TrainingContext
from tests.shops import day, frame, history_of


def live_model(home):
    return load_learner(next((home / "models").iterdir()), torch.device("cpu"))


def test_it_beats_trend_on_days_that_it_has_not_seen(first_night, history):
    targets = Targets.of_days(history.baskets, day_number(day(90)), day_number(day(99)))
    ours, trend = (replay(m, history, targets) for m in (live_model(first_night), Trend()))
    assert ours.ndcg_at_10().mean() > 1.05 * trend.ndcg_at_10().mean()


def test_a_campaign_unlike_any_that_it_has_seen_comes_first(first_night, shop):
    crowd = frame(*((f"c{n}", 89, "launch") for n in range(150)))
    history = history_of(pd.concat([shop.frame, crowd]), shop.catalogue)
    targets = Targets.of_days(history.baskets, day_number(day(90)), day_number(day(90)))
    first = replay(live_model(first_night), history, targets).ranked.item[:, :2]
    assert (first == history.items.find("launch")).any(axis=1).mean() > 0.9


def test_embeddings_follow_their_tokens_when_the_vocabulary_grows():
    was, now = Vocabulary.of(pa.array(["b", "d"])), Vocabulary.of(pa.array(["a", "b", "c", "d"]))
    old, new = Network(2, 3, True), Network(4, 3, True)
    carry_over(old, was, new, now)
    assert torch.equal(new.tokens[[0, 2, 4]], old.tokens)
    assert torch.equal(new.recognizer.filter.weight, old.recognizer.filter.weight)


@pytest.fixture
def new_features(monkeypatch):
    """As if a later release had put one more before the others, and one more for carts."""

    def widened(describe):
        def fill(chosen, out):
            out[:, 0] = 7
            describe(chosen, out[:, 1:])

        return fill

    def read(*arguments, usual=Signals.read):
        retrieved, *describers = usual(*arguments)
        return Reading(retrieved, *map(widened, describers))

    def arrive():
        usual, cart = ("new", *SIGNALS), ("new_in_cart", *CART_SIGNALS)
        for name, value in {"features": usual, "cart_features": cart, "read": read}.items():
            monkeypatch.setattr(Signals, name, value)
        monkeypatch.setattr(feature_builder, "CART_SIGNALS", cart)
        monkeypatch.setattr(Int2Ba, "features", (*usual, *HABITS, *CART, *cart))

    return arrive


def test_the_shipped_head_plans_well_with_no_tuning_and_takes_new_features(history, new_features):
    class Untuned(Int2Ba):
        def learn_heads(self, sampler, *examples):
            starter.start(self.net.head, "head", self.net.inputs["head"])

    def replayed():
        (model := Untuned()).fit(TrainingContext(history, day_number(day(20))))
        return replay(model, history, targets).ndcg_at_10().mean()

    targets = Targets.of_days(history.baskets, day_number(day(90)), day_number(day(99)))
    before = replayed()
    assert before > 1.05 * replay(Trend(), history, targets).ndcg_at_10().mean()
    new_features()
    assert replayed() == pytest.approx(before, rel=0.01)


def test_the_shipped_heads_credit_their_data():
    with safetensors.safe_open(starter.FILE, "pt") as file:
        assert "CC BY 4.0" in file.metadata()["credit"] and "84.51" in file.metadata()["credit"]


def test_stored_weights_plan_and_train_on_when_features_are_added(
    first_night, history, new_features
):
    targets = Targets.of_days(history.baskets, day_number(day(90)), day_number(day(91)))
    with_carts = targets.with_carts(0.5, np.random.default_rng(0))

    def ranked():
        model = live_model(first_night)
        model.fit(TrainingContext(history, day_number(day(89)), since=day_number(day(87))))
        return [replay(model, history, asked).ranked for asked in (targets, with_carts)]

    before = ranked()
    new_features()
    np.testing.assert_equal(ranked(), before)


def test_weights_that_read_a_feature_that_we_lack_are_refused(home, history):
    [version] = (home / "models").iterdir()
    manifest = Manifest.read(version)
    replace(manifest, features=("moon_phase", *manifest.features[1:])).write(version)
    with pytest.raises(Int2BaError, match='"moon_phase", a feature of a newer'):
        replay(live_model(home), history, Targets.of_visits(history.baskets, np.array([1])))
