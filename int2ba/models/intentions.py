"""The intention recognizer and the coupled intention chains of Wang et al. (IJCAI 2020)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from int2ba.compute.arrays import Flags


class IntentionRecognizer(nn.Module):
    """Splits each item among the intentions that may be behind it (eq. 1)."""

    def __init__(self, dim: int, intentions: int, temperature: float) -> None:
        super().__init__()
        self.filter = nn.Linear(dim, intentions, bias=False)
        self.temperature = temperature

    def forward(self, items: Tensor) -> Tensor:
        """(n, dim) item embeddings -> (n, intentions) shares that sum to one."""
        return (self.filter(items) / self.temperature).softmax(dim=-1)

    def split(self, items: Tensor) -> Tensor:
        """(n, dim) -> (n, intentions * dim): each item's term in a basket's action (eq. 2)."""
        return (self(items).unsqueeze(-1) * items.unsqueeze(-2)).flatten(-2)


class CoupledIntentionUnit(nn.Module):
    """One step of every chain (eqs. 3 to 9). The chains share their weights, as in the paper.

    Each of the paper's matrices acts on a concatenation, so it splits by columns. The columns that
    see the action are gathered in `from_action`, which runs for all steps at once. A unit that is
    not `coupled` leaves out eqs. 5 to 7, and is then a GRU.
    """

    def __init__(
        self, inputs: int, dim: int, coupled: bool = True, linear: type[nn.Linear] = nn.Linear
    ) -> None:
        super().__init__()
        self.coupled = coupled
        self.from_action = linear(inputs, 3 * dim)  # W_r, W_z and W_o, with their biases
        self.from_state = linear(dim, 2 * dim, bias=False)  # W_r and W_z
        self.candidate = linear(2 * dim if coupled else dim, dim, bias=False)  # W_o
        if coupled:
            self.attention = linear(dim, 1, bias=False)  # W_a; b_a cancels in the softmax
            self.influence_of_action = linear(inputs, dim, bias=False)  # W_g
            self.influence_of_others = linear(dim, dim, bias=False)  # W_c

    def prepare(self, actions: Tensor) -> list[Tensor]:
        """(..., inputs) -> the action's terms in the two gates, the candidate and the influence."""
        terms = self.from_action(actions).tensor_split([self.from_state.out_features], dim=-1)
        return [*terms, self.influence_of_action(actions)] if self.coupled else list(terms)

    def forward(self, terms: Sequence[Tensor], state: Tensor) -> Tensor:
        """(n, intentions, dim) states -> the next states."""
        reset, keep = (terms[0] + self.from_state(state)).sigmoid().chunk(2, dim=-1)
        gated = reset * state
        if self.coupled:
            others = self._others(state)
            influence = (terms[2] + self.influence_of_others(others)).sigmoid()
            gated = torch.cat([gated, influence * others], dim=-1)
        return torch.lerp((terms[1] + self.candidate(gated)).tanh(), state, keep)

    def _others(self, state: Tensor) -> Tensor:
        """For each chain, the other chains' states weighed by attention (eqs. 5 and 6)."""
        weighted = self.attention(state).softmax(dim=-2) * state
        return weighted.sum(dim=-2, keepdim=True) - weighted


def run_chains(unit: CoupledIntentionUnit, actions: Tensor, real: Flags, state: Tensor) -> Tensor:
    """(n, steps, intentions, inputs) actions -> the last states. Steps not `real` pad in front."""
    # With the longest histories first, each step works on a prefix of the rows.
    order = np.argsort(-real.sum(axis=1), kind="stable")
    step, row = np.nonzero(real[order].T)
    taken, forth, back = (
        torch.from_numpy(rows).to(state.device)
        for rows in (order[row] * real.shape[1] + step, order, np.argsort(order))
    )
    counts = [count for count in real.sum(axis=0).tolist() if count]
    terms = unit.prepare(actions.flatten(0, 1).index_select(0, taken))
    state = state.index_select(0, forth)
    for count, *of_step in zip(counts, *(term.split(counts) for term in terms), strict=True):
        begun, waiting = state.split([count, len(state) - count])
        state = torch.cat([unit(of_step, begun), waiting])
    return state.index_select(0, back)
