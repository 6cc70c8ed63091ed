"""The heads that ship with the package, from which every shop's own are trained.

`python -m benchmarks.starter` rebuilds them. The file's header credits the data that they saw.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from int2ba.models.default.head import Head

FILE = Path(__file__).with_name("starter.safetensors")


def save_starter(
    heads: Mapping[str, tuple[Head, tuple[str, ...]]], credit: str, file: Path
) -> None:
    """Each head comes with the names of its inputs."""
    weights = {
        f"{name}.{key}": values
        for name, (head, _) in heads.items()
        for key, values in head.state_dict().items()
    }
    inputs = {name: json.dumps(names) for name, (_, names) in heads.items()}
    file.write_bytes(safetensors.torch.save(weights, inputs | {"credit": credit}))


@torch.no_grad()
def start(head: Head, name: str, inputs: tuple[str, ...]) -> None:
    """Gives `head` the shipped weights. An input that they do not know starts with no say."""
    with safetensors.safe_open(FILE, "pt") as file:
        known = json.loads(file.metadata()[name])
        shipped: dict[str, Tensor] = {
            key: file.get_tensor(f"{name}.{key}") for key in head.state_dict()
        }
    ours = [n for n, feature in enumerate(inputs) if feature in known]
    theirs = [known.index(inputs[n]) for n in ours]
    head.first.weight.zero_()
    for key, values in head.state_dict().items():
        if key in ("mean", "scale", "first.weight"):
            values[..., ours] = shipped[key][..., theirs].to(values.device)
        else:
            values.copy_(shipped[key])
