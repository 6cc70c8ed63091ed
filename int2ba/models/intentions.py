"""The intention recognizer and the coupled intention chains of Wang et al. (IJCAI 2020)."""

import torch
from torch import Tensor, nn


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

    Each of the paper's matrices acts on a concatenation, so it splits by columns. The parts that
    see only the action are gathered in `from_action`, and run for all steps at once.
    """

    def __init__(self, inputs: int, dim: int) -> None:
        super().__init__()
        self.from_action = nn.Linear(inputs, 3 * dim)  # into r, z and the candidate state
        self.influence_from_action = nn.Linear(inputs, dim, bias=False)  # W_g
        self.from_state = nn.Linear(dim, 2 * dim, bias=False)  # into r and z
        self.attention = nn.Linear(dim, 1, bias=False)  # W_a; b_a cancels in the softmax
        self.influence_from_others = nn.Linear(dim, dim, bias=False)  # W_c
        self.candidate = nn.Linear(2 * dim, dim, bias=False)  # W_o

    def prepare(self, actions: Tensor) -> Tensor:
        """(..., inputs) -> (..., 4 * dim)."""
        return torch.cat([self.from_action(actions), self.influence_from_action(actions)], dim=-1)

    def forward(self, prepared: Tensor, state: Tensor) -> Tensor:
        """(n, intentions, 4 * dim) and (n, intentions, dim) -> the next state."""
        dim = state.shape[-1]
        to_gates, to_candidate, to_influence = prepared.split([2 * dim, dim, dim], dim=-1)
        reset, keep = (to_gates + self.from_state(state)).sigmoid().chunk(2, dim=-1)
        others = self._others(state)
        influence = (to_influence + self.influence_from_others(others)).sigmoid()
        gated = torch.cat([reset * state, influence * others], dim=-1)
        return torch.lerp((to_candidate + self.candidate(gated)).tanh(), state, keep)

    def _others(self, state: Tensor) -> Tensor:
        """For each chain, the other chains' states weighed by attention (eqs. 5 and 6)."""
        weighted = self.attention(state).softmax(dim=-2) * state
        return weighted.sum(dim=-2, keepdim=True) - weighted
