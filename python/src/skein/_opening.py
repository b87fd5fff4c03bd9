"""Sorts the keywords of `Simulation` and `Simulation.load` into our options and the model's params."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from typing import Any

from skein._callbacks import Callbacks, Host
from skein._errors import InputError
from skein._library import fetch, ffi, library
from skein._values import Param, all_params, checked_seed, settings, take_options


@dataclasses.dataclass(frozen=True)
class Options:
    seed: int | None = None
    threads: int = 0
    compile: bool = True
    timeout: float = 60
    history: bool = True
    record: str | os.PathLike[str] | None = None
    record_every: int = 10
    force: bool = False
    data: Mapping[str, object] | None = None
    host: Host | None = None
    tick: int | None = None
    gpu: bool = False
    pack: str | os.PathLike[str] | None = None


# Calls the library with a skein_options, and gives a skein_simulation*.
Opener = Callable[[Any], Any]


def opener(function: str, *arguments: object) -> Opener:
    return lambda options: fetch("skein_simulation*", function, *arguments, options)


@dataclasses.dataclass(frozen=True)
class Keywords:
    """Some keywords are ours only where the model has no param of that name. Their values often show which it is, since
    a param is a number, a boolean or a string. The rest are `doubtful` until the model has been loaded."""

    options: Options
    params: Mapping[str, Param]
    doubtful: Mapping[str, Any]

    @staticmethod
    def sort(options: Options, params: Mapping[str, Param] | None, keywords: dict[str, Any],
             names: tuple[str, ...]) -> "Keywords":
        """`names` are those of our options that may also be params."""
        explicit = take_options(keywords, ["seed", "threads", "compile", "timeout", "history", *names])
        given = {name: keywords[name] for name in names if name in keywords and name not in explicit}
        sure = {name: value for name, value in given.items() if isinstance(value, Mapping | os.PathLike | None)}
        records = isinstance(explicit.get("record", given.get("record")), str | os.PathLike)
        may_be_ours = {"tick", "gpu", "pack", *(("record", "record_every", "force") if records else ())}
        doubtful = {name: value for name, value in given.items() if name not in sure and name in may_be_ours}
        rest = {name: value for name, value in keywords.items() if name not in sure and name not in doubtful}
        return Keywords(dataclasses.replace(options, **explicit, **sure), all_params(params, rest), doubtful)

    def settled(self, declared: set[str]) -> "Keywords":
        """With the doubtful ones as params if they are among those declared, and otherwise as options."""
        theirs = {name: value for name, value in self.doubtful.items() if name in declared}
        ours = {name: value for name, value in self.doubtful.items() if name not in declared}
        return Keywords(dataclasses.replace(self.options, **ours), {**self.params, **theirs}, {})

    def open(self, open_with: Opener, callbacks: Callbacks) -> Any:
        """A handle that closes when it is collected. It is not yet being recorded."""
        options, params = self.options, settings(self.params)
        if options.tick is not None and options.tick < 0:
            raise InputError(f"there is no tick {options.tick}")
        pack = ffi.NULL if options.pack is None else ffi.new("char[]", os.fsencode(options.pack))
        handle = open_with(ffi.new("skein_options*", {
            "size": ffi.sizeof("skein_options"), "params": params.pointer,
            "seed": 1 if options.seed is None else checked_seed(options.seed), "reseed": options.seed is not None,
            "timeout": options.timeout, "threads": options.threads, "compile": bool(options.compile),
            "history": bool(options.history), "tick": -1 if options.tick is None else options.tick,
            "read_file": callbacks.read_file, "host": callbacks.host, "gpu": bool(options.gpu), "pack": pack}))
        return ffi.gc(handle, library().skein_close)
