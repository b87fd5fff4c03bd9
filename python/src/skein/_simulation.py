import json
import operator
import os
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from skein._errors import InputError, ModelWarning
from skein._frame import Column, Frame
from skein._library import StringList, c_string, call, fetch, ffi, library, text

if TYPE_CHECKING:
    import pandas

Param = float | bool | str

# Ticks go to the library in batches that take about this long, so that Python hears a Ctrl-C between them.
_BATCH_SECONDS = 0.05


def _plain(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be sent to a model")


def _json(value: object) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except ValueError as error:
        raise InputError(f"{value!r} cannot be sent to a model: {error}") from None


def _setting(name: str, value: Param) -> str:
    if not isinstance(value, (str, int, float, np.number, np.bool_)):
        raise TypeError(f"param '{name}' must be a number, a boolean or a string, not {value!r}")
    return f"{name}={value if isinstance(value, str) else _json(value)}"


class _Loan:
    """Lends a column's memory to NumPy, and keeps its frame alive while any array uses it."""

    def __init__(self, column: Any, frame: Any) -> None:
        self._frame = frame
        self.__array_interface__ = {"version": 3, "typestr": "<f8", "shape": (column.rows, column.width),
                                    "data": (int(ffi.cast("uintptr_t", column.values)), True)}


def _nested_shape(handle: Any, column: Any) -> list[int]:
    lengths, depth = ffi.new("const size_t**"), ffi.new("size_t*")
    call("skein_frame_shape", handle, column.name, lengths, depth)
    return [lengths[0][level] for level in range(depth[0])] if depth[0] > 1 else []


def _adopt(handle: Any) -> Frame:
    handle = ffi.gc(handle, library().skein_release_frame)
    first, count = ffi.new("const skein_column**"), ffi.new("size_t*")
    call("skein_frame_columns", handle, first, count)
    columns = {}
    for column in (first[0][index] for index in range(count[0])):
        labels = [text(column.labels[index]) for index in range(column.label_count)]
        numbers = np.asarray(_Loan(column, handle))
        shape = _nested_shape(handle, column) if column.width > column.components else []
        columns[text(column.name)] = Column(text(column.type), numbers, column.components, labels, shape)
    return Frame(fetch("int64_t", "skein_frame_tick", handle), columns)


class Simulation:
    """One run of a model, loaded and set up: it starts at tick 0.

    Other keywords set the model's params; `params` sets those whose names are taken here. `history=False` keeps only
    the latest tick's metrics and log rows. Threads may share a simulation, and several simulations step at once.
    """

    def __init__(self, model: str | os.PathLike[str], /, *, seed: int = 1, threads: int = 0, compile: bool = True,
                 timeout: float = 60, history: bool = True, params: Mapping[str, Param] | None = None,
                 **more_params: Param) -> None:
        if not 0 <= operator.index(seed) < 2**64:
            raise InputError(f"the seed must be from 0 to 2**64 - 1, not {seed}")
        settings = StringList([_setting(*item) for item in {**(params or {}), **more_params}.items()])
        options = ffi.new("skein_options*", {
            "size": ffi.sizeof("skein_options"), "params": settings.pointer, "seed": seed, "timeout": timeout,
            "threads": threads, "compile": bool(compile), "history": bool(history)})
        self._lock = threading.RLock()
        handle = fetch("skein_simulation*", "skein_open", c_string(os.fspath(model)), options)
        self._handle = ffi.gc(handle, library().skein_close)
        self._pass_on_warnings()

    def close(self) -> None:
        """Frees the world now, and not when the object is collected. Frames and arrays stay valid."""
        with self._lock:
            if self._handle is not None:
                ffi.release(self._handle)
                self._handle = None

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        """`copy.copy`, `copy.deepcopy` and `pickle` all come here. A plain copy would share this one's world."""
        raise TypeError("a Simulation cannot be copied or pickled\n"
                        "Make another with the same model, params and seed, or keep a frame() of this one.")

    def step(self, ticks: int = 1) -> None:
        """Runs so many ticks, or fewer if the model calls `sk.stop`. Other Python threads run meanwhile."""
        left, batch = operator.index(ticks), 1
        while True:
            begun = time.monotonic()
            self._call("skein_step", min(left, batch))
            self._pass_on_warnings()
            left -= batch
            if left <= 0 or self.stopped:
                return
            batch = batch * 2 if time.monotonic() - begun < _BATCH_SECONDS else max(batch // 2, 1)

    @property
    def tick(self) -> int:
        return int(self._fetch("int64_t", "skein_tick"))

    @property
    def stopped(self) -> bool:
        """Whether the model has called `sk.stop`."""
        return bool(self._fetch("int", "skein_stopped"))

    @property
    def hash(self) -> str:
        """Of the whole world, as `skein run` prints it."""
        return f"{self._fetch('uint64_t', 'skein_hash'):016x}"

    def get(self, key: str) -> Any:
        """The value of a key such as "params/sight" or "bird/17/vel".

        "metrics/NAME" is what was measured at the end of the last tick, so it does not follow `set` until the next.
        """
        return json.loads(text(self._fetch("const char*", "skein_get", c_string(key))))

    def set(self, key: str, value: object) -> None:
        """Changes a key's value at once. Metrics are not measured again until the next tick ends."""
        self._call("skein_set", c_string(key), c_string(_json(value)))

    __getitem__ = get
    __setitem__ = set

    def command(self, command: Mapping[str, object] | None = None, /, **entries: object) -> None:
        """Keeps a command, such as `spawn="bird", fields={"pos": [1, 2]}`, for its `tick` or the next."""
        self._call("skein_command", c_string(_json({**(command or {}), **entries})))

    def frame(self, *names: str) -> Frame:
        """The named columns ("bird.pos") and tables ("bird") as they are now; with no names, all of them."""
        chosen = StringList(list(names))
        return _adopt(self._fetch("skein_frame*", "skein_take_frame", chosen.pointer if names else ffi.NULL))

    def column(self, name: str, field: str | None = None) -> NDArray[Any]:
        """`column("bird.pos")` or `column("bird", "pos")`: a read-only array with a row an agent, in id order."""
        name = name if field is None else f"{name}.{field}"
        frame = self.frame(name)
        if name not in frame:
            raise InputError(f"'{name}' is a table; its columns are {', '.join(frame)}")
        return frame[name]

    def table(self, name: str) -> "pandas.DataFrame":
        """A kind's agents, indexed by id, or a log's rows, by tick."""
        return self.frame(name).table(name)

    def metrics(self) -> "pandas.DataFrame":
        """A row a tick, from tick 0."""
        return self.table("metrics")

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self._lock:
            if self._handle is None:
                raise InputError("the simulation is closed")
            yield self._handle

    def _call(self, function: str, *arguments: Any) -> None:
        with self._open() as handle:
            call(function, handle, *arguments)

    def _fetch(self, c_type: str, function: str, *arguments: Any) -> Any:
        with self._open() as handle:
            return fetch(c_type, function, handle, *arguments)

    def _pass_on_warnings(self) -> None:
        while warning := self._fetch("const char*", "skein_next_warning"):
            warnings.warn(text(warning), ModelWarning, stacklevel=3)
