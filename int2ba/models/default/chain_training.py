"""Teaches the intention network to tell a customer's next items from other customers' that day."""

import numpy as np
import torch
from torch import Tensor

from int2ba.compute.arrays import Ints, row_numbers
from int2ba.data.targets import Targets
from int2ba.models.default.chains import IntentionNet, window
from int2ba.training.loop import rise_and_fall, train_loop
from int2ba.training.sampler import Sampler

BATCH = 256
# Predicted for each basket of a full batch, so that a wholesale order cannot swamp it.
MOST_LINES = 16
DAYS_MIXED = 3
DECAY = 0.05


def train_chains(
    net: IntentionNet,
    rows: Tensor,
    sampler: Sampler,
    targets: Targets,
    epochs: int,
    rate: float,
) -> None:
    """Softmax against the batch's other items. A batch comes from a few neighbouring days, so
    popularity and promotions cancel out, and the network learns only what is personal."""
    targets, size, random = sampler.share(targets), sampler.batch_size(BATCH), sampler.random
    batches: list[Ints] = []
    for _ in range(epochs):
        order = np.argsort(targets.day + DAYS_MIXED * random.random(len(targets)))
        epoch = np.array_split(order, -(-len(targets) // size))
        batches += [epoch[n] for n in random.permutation(len(epoch))]

    place = np.empty(len(rows), np.int64)  # of each item among those of the present batch

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(rows.device)

    def loss(chosen: Ints) -> Tensor:
        batch = targets.take(chosen)
        seen, (start, lines) = window(batch.queries), batch.bought
        kept = np.sort(sampler.own_random.permutation(len(lines))[: MOST_LINES * size])
        visit, item = row_numbers(start)[kept].astype(np.int64), lines[kept]
        bought, column, times = np.unique(item, return_inverse=True, return_counts=True)
        used = np.zeros(len(rows), np.bool_)
        used[seen.item] = used[bought] = True
        items = np.flatnonzero(used)
        place[items] = np.arange(len(items))
        vectors = net.recognizer.split(net.embed(rows[tensor(items)]))
        states = net(seen._replace(item=place[seen.item]), vectors)
        logits = states @ vectors.index_select(0, tensor(place[bought])).T + tensor(times).log()
        weight = tensor(np.diff(start)[visit]).rsqrt()
        return -(logits.log_softmax(dim=1)[tensor(visit), tensor(column)] @ weight) / len(chosen)

    train_loop(net, loss, batches, rise_and_fall(rate, len(batches)), DECAY, sampler.context.group)
