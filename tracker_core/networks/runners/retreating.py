"""Going on when a GPU cannot: with smaller batches, then in plain float32, then on the CPU."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import torch

from tracker_core.networks.crops import Crop
from tracker_core.networks.runners import Pair, Runner
from tracker_core.networks.runners.on_device import DeviceRunner
from tracker_core.notices import LOG, ON_THE_CPU

_ANY_NUMBER = 2**30
_ON_THE_DEVICE = threading.Lock()
"""A process can record only one graph at a time, and a runner serves one call at a time."""


class RetreatingRunner:
    """A call that fails is made again, so no frame is lost. Each retreat is logged as a warning."""

    def __init__(self, on_device: Callable[[bool], DeviceRunner], on_cpu: Callable[[], Runner]) -> None:
        """`on_device` is told whether to be plain."""
        self._on_device, self._on_cpu = on_device, on_cpu
        self._is_plain, self._has_left, self._rows = False, False, _ANY_NUMBER
        self._runner: Runner | None = None
        self._attempt(lambda _: [], 1)

    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        def ask(runner: Runner) -> list[np.ndarray]:
            return _joined([runner.templates(crops[part]) for part in self._parts(len(crops))])

        return self._attempt(ask, len(crops))

    def respond(self, crops: Sequence[Crop], pairs: Sequence[Pair]) -> list[np.ndarray]:
        def ask(runner: Runner) -> list[np.ndarray]:
            if len(crops) <= self._rows:
                return runner.respond(crops, pairs)
            answers, order = [], []
            for part in self._parts(len(crops)):
                own = [row for row, pair in enumerate(pairs) if part.start <= pair.crop < part.stop]
                moved = [pairs[row]._replace(crop=pairs[row].crop - part.start) for row in own]
                answers.append(runner.respond(crops[part], moved))
                order += own
            pixels, *outputs = _joined(answers)
            return [pixels, *(output[np.argsort(order)] for output in outputs)]

        return self._attempt(ask, len(crops))

    def _parts(self, count: int) -> list[slice]:
        return [slice(start, start + self._rows) for start in range(0, count, self._rows)]

    def _attempt(self, ask: Callable[[Runner], list[np.ndarray]], rows: int) -> list[np.ndarray]:
        with _ON_THE_DEVICE:
            while not self._has_left:
                try:
                    return ask(self._runner or self._adopt(self._on_device(self._is_plain)))
                except (RuntimeError, MemoryError, FloatingPointError) as error:
                    is_memory = isinstance(error, MemoryError) or "out of memory" in str(error)
                    cause = None if is_memory else str(error).partition("\n")[0]
                # Outside the handler, whose traceback holds on to the failed call's tensors.
                self._retreat(cause, min(rows, self._rows))
            runner = self._runner or self._adopt(self._on_cpu())
        return ask(runner)

    def _retreat(self, cause: str | None, rows: int) -> None:
        """Without a cause, memory ran out."""
        if cause is None and rows > 1 and isinstance(self._runner, DeviceRunner):
            self._rows = rows // 2
            self._runner.release()
            LOG.warning("The GPU ran out of memory, so it now takes %d crop(s) at a time.", self._rows)
        elif cause and not self._is_plain:
            self._runner, self._is_plain = None, True
            LOG.warning("The GPU's fast path failed (%s), so it goes on in plain float32.", cause)
        else:
            self._runner, self._has_left, self._rows = None, True, _ANY_NUMBER
            with suppress(RuntimeError):
                torch.cuda.empty_cache()
            what = f"failed ({cause})" if cause else "ran out of memory"
            LOG.warning("The GPU %s, %s", what, ON_THE_CPU)

    def _adopt(self, runner: Runner) -> Runner:
        self._runner = runner
        self.device, self.device_name, self.batch = runner.device, runner.device_name, runner.batch
        return runner


def _joined(answers: list[list[np.ndarray]]) -> list[np.ndarray]:
    return answers[0] if len(answers) == 1 else [np.concatenate(each) for each in zip(*answers, strict=True)]
