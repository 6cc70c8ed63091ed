from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

from int2ba.data.days import day_number
from int2ba.data.targets import Targets
from int2ba.data.vocabulary import Vocabulary
from int2ba.errors import Int2BaError
from int2ba.evaluation.replay import replay
from int2ba.features.shop import shop_day
from int2ba.models.baselines.counting import Trend
from int2ba.models.default import feature_builder
from int2ba.models.default.candidates import WIDE
from int2ba.models.default.chains import IntentionNet
from int2ba.models.default.model import Int2Ba
from int2ba.models.manifest import Manifest
from int2ba.models.tokens import carry_over
from int2ba.models.versions import load_learner
from int2ba.training.context import TrainingContext
from tests.shops import day


def live_model(home):
    return load_learner(next((home / "models").iterdir()), torch.device("cpu"))


def test_it_beats_trend_on_days_that_it_has_not_seen(first_night, history):
    targets = Targets.of_days(history.baskets, day_number(day(90)), day_number(day(99)))
    ours, trend = (replay(m, history, targets) for m in (live_model(first_night), Trend()))
    assert ours.ndcg_at_10().mean() > 1.05 * trend.ndcg_at_10().mean()


def test_intentions_favour_what_a_customer_goes_on_to_buy(first_night, history):
    today = day_number(day(90))
    targets = Targets.of_days(history.baskets, today, today + 9)
    vectors = live_model(first_night).vectors(history)
    state = vectors.state(targets.queries, shop_day(history, today + 9), WIDE)
    theirs = vectors.lift(state, targets.bought)
    others = vectors.lift(state, targets.bought._replace(item=np.roll(targets.bought.item, 500)))
    assert np.log(theirs).mean() > np.log(others).mean() + 0.05


def test_embeddings_follow_their_tokens_when_the_vocabulary_grows():
    was, now = Vocabulary.of(pa.array(["b", "d"])), Vocabulary.of(pa.array(["a", "b", "c", "d"]))
    old, new = IntentionNet(np.zeros(2, bool)), IntentionNet(np.zeros(4, bool))
    carry_over(old, was, new, now)
    assert torch.equal(new.tokens[[0, 2, 4]], old.tokens)
    assert torch.equal(new.read_out.weight, old.read_out.weight)


@pytest.fixture
def new_features(monkeypatch):
    """As if a later release had put one more before the others, and one more for carts."""

    def widened(matrix):
        return np.column_stack([np.full(len(matrix), 7, np.float32), matrix])

    def beside_carts(*arguments):
        chosen, matrix = of_carts(*arguments)
        return chosen, widened(matrix)

    def arrive():
        usual, cart = ("new", *feature_builder.FEATURES), ("new_in_cart", *feature_builder.CART)
        changes = {"FEATURES": usual, "CART": cart, "beside_carts": beside_carts}
        changes |= {"LIFT": usual.index("lift"), "UNRATED": usual.index("unrated")}
        for name, value in (changes | {"habits": lambda *a: widened(habits(*a))}).items():
            monkeypatch.setattr(feature_builder, name, value)
        monkeypatch.setattr(Int2Ba, "features", (*usual, *cart))

    habits, of_carts = feature_builder.habits, feature_builder.beside_carts
    return arrive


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
