"""Every model by name."""

from collections.abc import Callable

import torch

from int2ba.models.baselines.counting import BuyAgain, Popular, Trend
from int2ba.models.baselines.tifu import TifuKnn
from int2ba.models.default.model import Int2Ba
from int2ba.models.interface import Model
from int2ba.models.learning import Learner
from int2ba.models.papers.anam import Anam, Dream, Nam
from int2ba.models.papers.intention2basket import (
    Intention2Basket,
    SingleChain,
    TopK,
    UncoupledChains,
)

DEFAULT, FALLBACK = Int2Ba.name, Trend.name

# A model without weights has one version, which bears its name.
UNTRAINED: dict[str, Callable[[], Model]] = {
    model.name: model for model in (Trend, BuyAgain, Popular, TifuKnn)
}
LEARNERS: dict[str, Callable[[torch.device], Learner]] = {
    model.name: model
    for model in (Int2Ba, Intention2Basket, SingleChain, UncoupledChains, TopK, Anam, Nam, Dream)
}
