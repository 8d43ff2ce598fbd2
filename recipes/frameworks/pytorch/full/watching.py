"""Tells how PyTorch computed something: by which operators, and in how much memory."""

from contextlib import contextmanager

import torch


@contextmanager
def operators():
    """Yield a set that afterwards holds the operators that ran on tensors of any device."""
    names = set()
    with torch.autograd.profiler.profile() as profile:
        yield names
    names.update(event.name.removeprefix("aten::") for event in profile.function_events)


def peak_bytes(function):
    """Return the most of the GPU's memory that the function took at once."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    function()
    return torch.cuda.max_memory_allocated() - before


def refusal(function):
    """Return the message of the error that the function must raise."""
    try:
        function()
    except RuntimeError as error:
        return str(error)
    raise AssertionError("It was not refused.")
