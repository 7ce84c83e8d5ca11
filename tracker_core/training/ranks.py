"""The processes of a run under `torchrun`. Each learns from its share of a batch, and they add up."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import distributed, nn

from tracker_core.networks.device import choose_device

Item = TypeVar("Item")


@dataclass(frozen=True)
class Ranks:
    own: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        """The leader alone validates, and reads and writes the run's files."""
        return self.own == 0

    def share_of(self, amount: int) -> int:
        return len(range(self.own, amount, self.count))

    def leaders(self, value: Item) -> Item:
        holder = [value]
        if self.count > 1:
            distributed.broadcast_object_list(holder)
        return holder[0]

    @torch.no_grad()
    def combine(self, network: nn.Module, loss: torch.Tensor, samples: int) -> tuple[float, int]:
        """Sum the gradients, the loss and the samples, and average the norms' statistics, in one exchange.

        DistributedDataParallel would have to be rebuilt whenever a layer thaws.
        """
        if self.count == 1:
            return loss.item(), samples
        gradients = [each.grad for each in network.parameters() if each.grad is not None]
        statistics = [each for name, each in network.named_buffers() if "running_" in name]
        totals = torch.stack([loss, loss.new_tensor(samples)])
        parts = [*gradients, *statistics, totals]
        flat = torch.cat([each.flatten() for each in parts])
        distributed.all_reduce(flat)
        for part, summed in zip(parts, flat.split([each.numel() for each in parts]), strict=True):
            part.copy_(summed.view(part.shape))
        for each in statistics:
            each /= self.count
        return totals[0].item(), round(totals[1].item())


@contextmanager
def joined(device_name: str) -> Iterator[tuple[Ranks, torch.device]]:
    """One rank, unless `torchrun` started this process. Then it takes the GPU of its own number."""
    device = choose_device(device_name)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "LOCAL_RANK" not in os.environ:
        yield Ranks(), device
        return
    has_own_gpu = device.type == "cuda" and device.index is None
    if has_own_gpu:
        torch.cuda.set_device(device := choose_device(f"cuda:{os.environ['LOCAL_RANK']}"))
    distributed.init_process_group("nccl" if has_own_gpu and distributed.is_nccl_available() else "gloo")
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size()), device
    finally:
        distributed.destroy_process_group()
