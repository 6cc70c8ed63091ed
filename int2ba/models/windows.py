"""The latest baskets before each visit, as the recurrent models read them."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Ints
from int2ba.data.baskets import Baskets, Visits


class Steps(NamedTuple):
    """All are (visits, steps), oldest first. Empty steps pad a short history in front."""

    day: Ints
    first_line: Ints
    end_line: Ints
    real: Flags


def latest_baskets(baskets: Baskets, visits: Visits, steps: int) -> Steps:
    basket = visits.end[:, None] + np.arange(-steps, 0)
    real = basket >= visits.first[:, None]
    basket = basket * real
    first = baskets.line_start[basket]
    return Steps(
        baskets.day[basket], first, np.where(real, baskets.line_start[basket + 1], first), real
    )
