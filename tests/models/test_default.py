import numpy as np
import pyarrow as pa
import torch

from int2ba.data.days import day_number
from int2ba.data.lists import ItemLists
from int2ba.data.vocabulary import Vocabulary
from int2ba.evaluation.replay import replay
from int2ba.features.shop import shop_day
from int2ba.models.baselines.counting import Trend
from int2ba.models.default.candidates import WIDE
from int2ba.models.default.chains import IntentionNet
from int2ba.models.tokens import carry_over
from int2ba.models.versions import load_learner
from tests.shops import day


def live_model(home):
    return load_learner(next((home / "models").iterdir()), torch.device("cpu"))


def test_it_beats_trend_on_days_that_it_has_not_seen(first_night, history):
    targets = history.baskets.returning(day_number(day(90)), day_number(day(99)))
    ours, trend = (replay(m, history, targets) for m in (live_model(first_night), Trend()))
    assert ours.ndcg_at_10().mean() > 1.05 * trend.ndcg_at_10().mean()


def test_intentions_favour_what_a_customer_goes_on_to_buy(first_night, history):
    baskets, today = history.baskets, day_number(day(90))
    targets = baskets.returning(today, today + 9)
    vectors = live_model(first_night).vectors(history)
    wishes = vectors.wishes(
        baskets, baskets.visits_before(targets), shop_day(history, today + 9), WIDE
    )
    start, lines = baskets.lines(targets)
    theirs = vectors.lift(wishes, ItemLists(start, baskets.item[lines]))
    others = vectors.lift(wishes, ItemLists(start, np.roll(baskets.item[lines], 500)))
    assert np.log(theirs).mean() > np.log(others).mean() + 0.05


def test_embeddings_follow_their_tokens_when_the_vocabulary_grows():
    was, now = Vocabulary.of(pa.array(["b", "d"])), Vocabulary.of(pa.array(["a", "b", "c", "d"]))
    old, new = IntentionNet(np.zeros(2, bool)), IntentionNet(np.zeros(4, bool))
    carry_over(old, was, new, now)
    assert torch.equal(new.tokens[[0, 2, 4]], old.tokens)
    assert torch.equal(new.read_out.weight, old.read_out.weight)
