"""Calibrates a model's chances for a week, on the latest weeks that are over."""

from dataclasses import replace

import numpy as np

from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import WEEK
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.interface import Model
from int2ba.models.next_visit import NextVisits
from int2ba.planning import due
from int2ba.planning.calibration import Calibration
from int2ba.planning.plans import RANKS
from int2ba.planning.ranking import shelf

WEEKS, MOST_CUSTOMERS = 4, 4000
OTHERS = 4  # items for each customer beside those that may be due, as an audience is asked for


def week_calibration(model: Model, history: History, today: int, visits: NextVisits) -> Calibration:
    random, past = np.random.default_rng(0), visits.clock.past
    # A closure has nothing to teach, so the weeks end with the last open day.
    days = min(today, past[-1] + WEEK // 2) - WEEK * np.arange(WEEKS, 0, -1)
    weeks = visits.past_weeks(days, MOST_CUSTOMERS, random)
    lists = []
    for day in np.unique(weeks.day).tolist():
        asked, stock = weeks.where(weeks.day == day).queries, shelf(history, day)
        weight = np.sqrt(stock.share.astype(np.float64)) * stock.offered + 1e-12
        drawn = random.choice(len(weight), OTHERS * len(asked), p=weight / weight.sum())
        others = ItemLists(np.arange(len(asked) + 1) * OTHERS, drawn)
        offered = stock.offered & due.on_the_shelf(history, day)
        lists.append(due.may_be_due(asked, offered, past, RANKS).plus(others))
    if not lists:
        return Calibration()
    judged = Targets(replace(weeks.queries, among=ItemLists.joined(lists)), weeks.bought)
    return replay(model, history, judged, k=due.FOR_EACH_ROW * RANKS + OTHERS).calibration()
