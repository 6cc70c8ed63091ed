"""What a user might pick instead, from libraries, behind our own model interface."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from int2ba.compute.arrays import Flags, row_numbers
from int2ba.data.history import History
from int2ba.data.queries import Queries
from int2ba.features.meanings import DIM
from int2ba.models.default.model import Int2Ba
from int2ba.models.default.naming import Titles
from int2ba.models.default.placing import Tokens
from int2ba.models.default.space import IntentionSpace
from int2ba.models.interface import Learner, Model, Scorer, Scores
from int2ba.models.registry import model_class
from int2ba.planning.plans import RANKS
from int2ba.training.context import TrainingContext


def purchase_counts(history: History, today: int) -> sparse.csr_matrix:
    """(customers, items) baskets before `today`."""
    baskets = history.baskets.only(history.baskets.day < today)
    where = row_numbers(baskets.line_start[baskets.start]), baskets.item
    shape = len(history.customers), len(history.items)
    return sparse.csr_matrix((np.ones(len(baskets.item), np.float32), where), shape)


class Als(Model):
    """`implicit`'s ALS with 100 factors, refitted every night."""

    name = "als"

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        from implicit.cpu.als import AlternatingLeastSquares
        from threadpoolctl import threadpool_limits

        counts = purchase_counts(history, today)
        with threadpool_limits(1, "blas"):  # as its documentation asks
            als = AlternatingLeastSquares(factors=100, num_threads=1, random_state=0)
            als.fit(counts, show_progress=False)

        def score(queries: Queries) -> Scores:
            visits = queries.visits
            own = counts[visits.customer]
            item, value = als.recommend(
                visits.customer, own, RANKS, filter_already_liked_items=False
            )
            return Scores(np.arange(len(item) + 1) * RANKS, item.ravel(), value.ravel())

        return score


class NoIntentions(Int2Ba):
    """The default model where no item has a vector, and so there are no intentions or audiences."""

    name = "no-intentions"

    def learn_space(self, *_: object) -> IntentionSpace:
        nothing = np.zeros((0, DIM - 1), np.float32)
        return IntentionSpace(
            Tokens.of(pa.array([], pa.string()), nothing, 0), nothing, Titles([], [], 0)
        )


def fitted(name: str, history: History, through: int, seed: int = 0) -> Model:
    """One of these or any installed model, such as `lightgbm_model/`, trained up to `through`."""
    own: dict[str, type[Model]] = {peer.name: peer for peer in (Als, NoIntentions)}
    model = (own.get(name) or model_class(name))()
    if isinstance(model, Learner):
        model.fit(TrainingContext(history, through, seed=seed))
    return model
