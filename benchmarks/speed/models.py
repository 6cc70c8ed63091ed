"""The models' own work beside the peers', on a published home's history."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.peers import fitted, purchase_counts
from benchmarks.speed.plain_paper import PlainPaper
from benchmarks.speed.shop import Shop
from benchmarks.speed.timing import Figures, Row, apart, medians, seconds, shown, times
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.papers.intention2basket import Intention2Basket
from int2ba.planning.plans import RANKS
from int2ba.store.home import Home
from int2ba.training.context import TrainingContext
from int2ba.training.holdout import last_training_day, thinned

MOST_TIMED = 100_000  # customers; ALS takes the same time for each, so the rest are scaled up
PAPER_BASKETS = 20_000
JUDGED_DAYS = 14


def _history(home: Path) -> tuple[History, int]:
    run = Home(home).require_published()
    return History.load(Home(home).folder(run).history), run.day


def als_recommend(home: Path) -> Figures:
    """With 100 factors and its own threads on all cores, which is its fastest way."""
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    everyone = purchase_counts(*_history(home))
    users = np.arange(min(everyone.shape[0], MOST_TIMED))
    counts = everyone[users]
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=100, iterations=2, random_state=0)
        model.fit(counts, show_progress=False)
        taken = seconds(
            lambda: model.recommend(users, counts, RANKS, filter_already_liked_items=False)
        )
    return {"wall": taken * everyone.shape[0] / len(users)}


def _full_training(home: Path, name: str) -> Figures:
    history, today = _history(home)
    first, models = today - JUDGED_DAYS, []
    fit = seconds(lambda: models.append(fitted(name, history, last_training_day(history, first))))
    visits = thinned(history.baskets.returning(first, today), 20_000)
    judged = replay(models[0], history, Targets.of_visits(history.baskets, visits))
    return {"fit": fit, "ndcg": float(judged.ndcg_at_10().mean())}


def training(shop: Shop) -> Iterator[Row]:
    ours, theirs = (apart(_full_training, shop.home, name) for name in ("int2ba", "lightgbm"))
    texts = [f"{shown(f['fit'], f['peak'])}, NDCG@10 {f['ndcg']:.4f}" for f in (ours, theirs)]
    yield Row("Full training", texts[0], "LightGBM", texts[1], times(ours["fit"], theirs["fit"]))


def _paper_epoch(home: Path, build: type[Intention2Basket]) -> Figures:
    history, today = _history(home)
    model = build()
    model.epochs, model.most_baskets = 1, PAPER_BASKETS
    model.fit(TrainingContext(history, today - 1))  # so that neither pays for its imports
    return {"fit": seconds(lambda: model.fit(TrainingContext(history, today - 1)))}


def paper(shop: Shop) -> Iterator[Row]:
    rounds = [
        [apart(_paper_epoch, shop.home, build) for build in (Intention2Basket, PlainPaper)]
        for _ in range(shop.repeats)
    ]
    ours, theirs = (medians(own)["fit"] for own in zip(*rounds, strict=True))
    measure = f"`int2ba-paper` on {PAPER_BASKETS:,} baskets"
    yield Row(measure, shown(ours), "Plain build, dense Adam", shown(theirs), times(ours, theirs))
