"""Turns ranked scores into probabilities, and probabilities into the size of the planned basket."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, log_expit

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.planning.plans import NO_ITEM
from int2ba.planning.ranking import Ranked

KNOT_QUANTILES = (0.3, 0.7, 0.93)
LEAST_SLOPE = 0.001
# A week's rows hold few purchases, so all but its level stay nearer to the defaults.
FIRMER_FOR_A_WEEK = 30
CONVERGED = 1e-10  # of the mean log loss
SIZE_WEIGHTS = np.geomspace(0.1, 3, 16)
ENOUGH_TO_TUNE_SIZE = 200


def basket_f1(hit: Flags, sizes: Ints, planned: Ints) -> Floats:
    """F1 of the first `planned` items of each list, against baskets of these `sizes`."""
    return 2 * (hit & (np.arange(hit.shape[1]) < planned[:, None])).sum(axis=1) / (planned + sizes)


class Traits(NamedTuple):
    """What shifts all of a customer's chances at once. Each is (queries,)."""

    everyone: Floats  # one
    log_basket_size: Floats  # their usual one; for a guest, that of the cart
    log_baskets: Floats
    has_none: Floats
    log_visit_chance: Floats  # for a week; 0 for a visit

    @classmethod
    def of(cls, queries: Queries) -> Self:
        visits = queries.visits
        count, size = visits.end - visits.first, visits.mean_size(queries.baskets)
        size = np.where(count > 0, size, queries.carts.sizes.clip(1)) if queries.carts else size
        one = np.ones(len(count))
        comes = one if queries.visit_chance is None else queries.visit_chance.clip(1e-6)
        return cls(one, np.log(size), np.log1p(count), 1.0 * (count == 0), np.log(comes))


@dataclass(frozen=True)
class Calibration:
    """Log-odds are a rising broken line of the score plus a shift for the customer's traits.

    So calibration never changes the order of a plan. The defaults take scores at face value.
    """

    knots: tuple[float, ...] = (-4.0, -3.0, -2.0)
    slopes: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    shifts: tuple[float, ...] = (0.0,) * len(Traits._fields)  # a stored one may end sooner
    size_weight: float = 1.0

    def probability(self, ranked: Ranked, customer: Traits) -> Floats:
        line = sum(
            s * piece for s, piece in zip(self.slopes, self._pieces(ranked.score), strict=True)
        )
        shift = np.column_stack(customer[: len(self.shifts)]) @ self.shifts
        # Nobody buys without coming.
        chance = np.minimum(
            expit(line + shift[:, None]), np.exp(customer.log_visit_chance)[:, None]
        )
        return np.where(ranked.item == NO_ITEM, 0, chance).astype(np.float32)

    def basket_size(self, probability: Floats, customer: Traits) -> Ints:
        """The prefix with the best expected F1: 2 * hits / (planned + bought)."""
        bought = self.size_weight * np.exp(customer.log_basket_size[:, None])
        planned = np.arange(1, probability.shape[1] + 1)
        return (probability.cumsum(axis=1) / (planned + bought)).argmax(axis=1) + 1

    @classmethod
    def fit(cls, ranked: Ranked, targets: Targets) -> Self:
        """Logistic regression on held-out baskets, drawn towards the defaults if they are few."""
        listed = ranked.item != NO_ITEM
        if not listed.any():
            return cls()
        customer, hit, sizes = Traits.of(targets.queries), targets.hits(ranked.item), targets.sizes
        score, bought = ranked.score[listed].astype(np.float64), hit[listed]
        start = cls(tuple(np.quantile(score, KNOT_QUANTILES).tolist()))
        row = np.nonzero(listed)[0]
        inputs = np.column_stack([*start._pieces(score), *(trait[row] for trait in customer)])
        prior = np.array([*start.slopes, *start.shifts])
        cut = len(start.slopes)
        least = np.where(np.arange(len(prior)) < cut, LEAST_SLOPE, -np.inf)
        is_week = targets.queries.visit_chance is not None
        firmness = np.where(is_week & (np.arange(len(prior)) != cut), FIRMER_FOR_A_WEEK, 1)
        found = _regress(inputs, bought, prior, firmness, least).tolist()
        fitted = replace(start, slopes=tuple(found[:cut]), shifts=tuple(found[cut:]))
        if len(sizes) < ENOUGH_TO_TUNE_SIZE or is_week:
            return fitted
        probability = fitted.probability(ranked, customer)
        return max(
            (replace(fitted, size_weight=float(weight)) for weight in SIZE_WEIGHTS),
            key=lambda c: basket_f1(hit, sizes, c.basket_size(probability, customer)).mean(),
        )

    def _pieces(self, score: Floats) -> list[Floats]:
        """The score, split at the knots into parts that add up to it."""
        edges = (*self.knots, np.inf)
        above = [
            np.clip(score, low, high) - low for low, high in zip(self.knots, edges[1:], strict=True)
        ]
        return [np.minimum(score, edges[0]), *above]


def _regress(inputs: Floats, bought: Flags, prior: Floats, firmness: Ints, least: Floats) -> Floats:
    """Logistic weights of at least `least`, with a squared pull to the prior."""
    from scipy.optimize import Bounds, minimize  # late: the endpoint fits nothing

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        logit, pull = inputs @ weights, firmness * (weights - prior)
        loss = pull @ (weights - prior) - log_expit(np.where(bought, logit, -logit)).sum()
        return loss / len(inputs), ((expit(logit) - bought) @ inputs + 2 * pull) / len(inputs)

    # L-BFGS-B finds the same weights, in several times as long.
    found = minimize(
        loss_and_slope, prior, method="SLSQP", jac=True, bounds=Bounds(least), tol=CONVERGED
    )
    return found.x
