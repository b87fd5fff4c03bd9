"""The arguments that batches, sweeps and environments have in common."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skein._callbacks import Callbacks
from skein._errors import InputError, ModelError
from skein._library import c_string, fetch, ffi, text
from skein._values import PARAM_TYPES, Param, all_params, settings, take_options

# As keywords of `Simulation`, these have always been options, whatever params a model has.
_ENGINE_OPTIONS = {"threads": 0, "compile": True, "timeout": 60}
_CALLBACKS = ("data", "host")


def seed_array(seeds: Iterable[Any]) -> NDArray[np.uint64]:
    if not isinstance(seeds, Iterable):
        raise TypeError(f"the seeds are a list, such as range(1, 11), not {seeds!r}")
    listed = list(seeds)
    for seed in listed:
        is_whole = isinstance(seed, (int, np.integer)) or (isinstance(seed, float) and seed.is_integer())
        if not is_whole or not 0 <= int(seed) < 2**64:
            raise InputError(f"a seed is a whole number from 0 to 2**64 - 1, not {seed!r}")
    return np.array([int(seed) for seed in listed], dtype=np.uint64)


class Keywords:
    """Sorts a call's keywords into its own options, the engine's and the model's params.

    A keyword that names both an option and one of the model's params sets the param. `options={...}` and `params={...}`
    leave no doubt.
    """

    def __init__(self, model: str | os.PathLike[str], defaults: Mapping[str, Any], params: Mapping[str, Param] | None,
                 keywords: Mapping[str, Any]) -> None:
        rest = dict(keywords)
        defaults = {**defaults, **dict.fromkeys(_CALLBACKS), "gpu": False}
        named = take_options(rest, [*defaults, *_ENGINE_OPTIONS])
        self.engine = {name: named.get(name, rest.pop(name, default)) for name, default in _ENGINE_OPTIONS.items()}
        ours = {name: rest.pop(name) for name in defaults if name in rest and name not in named}
        self.params = all_params(params, rest)
        # No param is a mapping, so these are never in doubt.
        data, host = (each if isinstance(each, Mapping) else None for each in map({**ours, **named}.get, _CALLBACKS))
        self.callbacks = Callbacks(data, host)
        self._uses_gpu = False  # None is needed to learn which params there are.
        doubtful = [name for name, value in ours.items() if isinstance(value, PARAM_TYPES) and name not in self.params]
        if doubtful:
            declared = self._declared(model, from_save=bool({**ours, **named}.get("from_save")))
            self.params.update({name: ours.pop(name) for name in doubtful if name in declared})
        self._own = {**defaults, **ours, **named}
        self._uses_gpu = bool(self["gpu"])
        for name in _CALLBACKS:
            if not isinstance(self._own[name], Mapping | None):
                raise TypeError(f"`{name}` must be a dict, not {type(self._own[name]).__name__}")

    def __getitem__(self, name: str) -> Any:
        return self._own[name]

    def c_options(self) -> Any:
        """They last as long as this object."""
        self._settings = settings(self.params)
        return ffi.new("skein_options*", {
            "size": ffi.sizeof("skein_options"), "params": self._settings.pointer, "seed": 1,
            "timeout": self.engine["timeout"], "threads": self.engine["threads"],
            "compile": bool(self.engine["compile"]), "read_file": self.callbacks.read_file,
            "host": self.callbacks.host, "gpu": self._uses_gpu})

    def _declared(self, model: str | os.PathLike[str], from_save: bool) -> list[str]:
        try:
            names = fetch("const char*", "skein_param_names", c_string(os.fspath(model)), self.c_options(), from_save)
        except ModelError:
            return []  # It may need the params of a design to load. Otherwise the call itself will say what is wrong.
        return list(json.loads(text(names)))
