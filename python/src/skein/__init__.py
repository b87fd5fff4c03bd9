"""Skein runs very many agents, scripted in plain Lua. This package drives it, and reads what it records."""

import importlib
from types import ModuleType

from skein._arrow import ArrowTable
from skein._batch import Batch
from skein._errors import InputError, ModelError, ModelWarning, SkeinError
from skein._frame import Frame
from skein._handles import Difference, Snapshot, Tickets, View
from skein._recording import Recording
from skein._simulation import Simulation
from skein._sweep import sweep

__all__ = ["ArrowTable", "Batch", "Difference", "Frame", "InputError", "ModelError", "ModelWarning", "Recording",
           "Simulation", "SkeinError", "Snapshot", "Tickets", "View", "sweep"]


def __getattr__(name: str) -> ModuleType:
    """`skein.gym` is imported when it is first named, since it needs Gymnasium."""
    if name != "gym":
        raise AttributeError(f"module 'skein' has no attribute '{name}'")
    return importlib.import_module("skein.gym")
