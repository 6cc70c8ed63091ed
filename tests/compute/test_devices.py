from unittest.mock import patch

import pytest
import torch

from int2ba.compute.devices import choose_device
from int2ba.errors import UsageError

TOO_OLD = "CUDA error: no kernel image is available for execution on the device\nFor debugging..."


def test_without_a_gpu_only_cuda_is_refused(caplog):
    with patch("torch.cuda.is_available", return_value=False):
        assert choose_device("auto").type == choose_device("cpu").type == "cpu"
        with pytest.raises(UsageError, match="finds no GPU"):
            choose_device("cuda")
    assert caplog.messages == []


def test_a_card_that_is_listed_but_cannot_compute_is_not_used(caplog):
    with (
        patch("torch.cuda.is_available", return_value=True),
        patch("torch.ones", side_effect=torch.AcceleratorError(TOO_OLD)),
    ):
        assert choose_device("auto").type == "cpu"
        with pytest.raises(UsageError, match=r"no kernel image .* device\)"):
            choose_device("cuda")
    [warning] = caplog.messages
    assert "no kernel image" in warning
