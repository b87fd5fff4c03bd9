import json
import operator
import os
import threading
import time
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skein import _arrays
from skein._arrow import ArrowTable
from skein._callbacks import Callbacks
from skein._errors import BadEdit, InputError, ModelError, ModelWarning, SkeinError
from skein._frame import Column, Frame
from skein._handles import Difference, Snapshot, Tickets, View
from skein._library import StringList, c_string, call, fetch, ffi, library, text
from skein._opening import Keywords, Opener, Options, opener
from skein._values import Param, all_params, checked_seed, settings, take_options, to_json

if TYPE_CHECKING:
    import pandas

Path = str | os.PathLike[str]

# Ticks go to the library in batches that take about this long, so that Python hears a Ctrl-C between them.
_BATCH_SECONDS = 0.05
_NO_VIEW = -1  # In place of a port.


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


def _frame_of(handle: Any) -> Frame:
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


def _end_outputs(handle: Any) -> None:
    fetch("const char*", "skein_view", handle, _NO_VIEW, ffi.NULL)
    call("skein_record", handle, ffi.NULL, 0, 0)


def _changes(seed: int | None, params: Mapping[str, Param] | None, keywords: dict[str, Any]) -> tuple[Any, StringList]:
    """The seed and the params of a copy or a reset, as the library takes them."""
    seed = take_options(keywords, ["seed"]).get("seed", seed)
    pointer = ffi.NULL if seed is None else ffi.new("uint64_t*", checked_seed(seed))
    return pointer, settings(all_params(params, keywords))


def _unpickle(cls: type["Simulation"], saved: bytes, options: dict[str, object]) -> "Simulation":
    return cls.load(saved, options=options)


class Simulation:
    """One run of a model, loaded and set up: it starts at tick 0.

    Other keywords set the model's params; `params` sets those whose names are taken here. `history=False` keeps only
    the latest tick's metrics and log rows. Threads may share a simulation, and several simulations step at once.

    These keywords are ours unless the model has a param of that name. `options={...}` always reaches them.
    record: a file to record the run to, with `record_every` and `force` as on the command line.
    data:   what stands in for files that the model reads, by their paths: frames, text or bytes.
    host:   the functions that `sk.host` names.
    gpu:    True runs what can on an NVIDIA GPU, with the same result.
    """

    def __init__(self, model: Path, /, *, seed: int = 1, threads: int = 0, compile: bool = True, timeout: float = 60,
                 history: bool = True, params: Mapping[str, Param] | None = None, **more: Any) -> None:
        options = Options(checked_seed(seed), threads, compile, timeout, history)
        keywords = Keywords.sort(options, params, more, ("record", "record_every", "force", "data", "host", "gpu"))
        self._begin(opener("skein_open", c_string(os.fspath(model))), keywords)
        for name in self._callbacks.unread_files():
            warnings.warn(f"the model has not read '{name}', which `data` stands in for", ModelWarning, stacklevel=2)
        self._pass_on_warnings()

    @classmethod
    def load(cls, source: Path | bytes, /, seed: int | None = None, *, threads: int = 0, compile: bool = True,
             timeout: float = 60, history: bool = True, params: Mapping[str, Param] | None = None,
             **more: Any) -> "Simulation":
        """Goes on from a save, a recording or the bytes of one: from its last tick, or from `tick`.

        A seed is for later draws. `pack` names one that has the model's kernels. Other keywords are as for
        `Simulation`, without `data`.
        """
        options = Options(seed, threads, compile, timeout, history)
        keywords = Keywords.sort(options, params, more,
                                 ("record", "record_every", "force", "host", "tick", "gpu", "pack"))
        loaded = cls.__new__(cls)
        if isinstance(source, (bytes, bytearray, memoryview)):
            loaded._begin(opener("skein_load_bytes", bytes(source), len(bytes(source))), keywords)
        else:
            loaded._begin(opener("skein_load", c_string(os.fspath(source))), keywords)
        loaded._pass_on_warnings()
        return loaded

    def _begin(self, open_with: Opener, keywords: Keywords) -> None:
        callbacks = Callbacks(keywords.options.data, keywords.options.host)

        def attempt(declared: set[str]) -> None:
            settled = keywords.settled(declared)
            try:
                self._adopt(settled.open(open_with, callbacks), settled.options, callbacks)
            except ModelError as error:
                callbacks.explain(error)
                raise

        try:
            attempt(set())
        except SkeinError as error:
            if not keywords.doubtful:
                raise
            try:
                attempt(set(keywords.doubtful))  # It may have failed for want of those.
            except SkeinError:
                raise error from error.__cause__
        else:
            if keywords.doubtful and (declared := set(keywords.doubtful) & set(self["params"])):
                self.close()
                attempt(declared)

        options = self._options
        if options.record is not None:
            self._call("skein_record", c_string(os.fspath(options.record)), options.record_every, bool(options.force))
            self._end_outputs_in_time()

    def _adopt(self, handle: Any, options: Options, callbacks: Callbacks) -> None:
        self._lock = threading.RLock()
        self._handle = handle
        self._options = options
        self._callbacks = callbacks
        self._ending: weakref.finalize | None = None

    def _end_outputs_in_time(self) -> None:
        """At the latest as the interpreter exits, when it may collect nothing more."""
        self._ending = self._ending or weakref.finalize(self, _end_outputs, self._handle)

    def close(self) -> None:
        """Ends any recording and frees the world now, and not when the object is collected. Frames and arrays stay."""
        with self._lock:
            if self._handle is None:
                return
            self._fetch("int64_t", "skein_tick")  # It refuses a call from a function of the host's.
            handle, self._handle = self._handle, None
            try:
                if self._ending is not None:
                    self._ending()
            finally:
                ffi.release(handle)

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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

    def reset(self, /, seed: int | None = None, *, params: Mapping[str, Param] | None = None, **more: Any) -> None:
        """Starts again from setup, as a fresh Simulation would. The seed and params that are not given stay."""
        new_seed, changes = _changes(seed, params, more)
        self._call("skein_reset", new_seed, changes.pointer)
        self._pass_on_warnings()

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
        self._call("skein_set", c_string(key), c_string(to_json(value)))

    __getitem__ = get
    __setitem__ = set

    def command(self, command: Mapping[str, object] | None = None, /, **entries: object) -> None:
        """Keeps a command, such as `spawn="bird", fields={"pos": [1, 2]}`, for its `tick` or the next."""
        self._call("skein_command", c_string(to_json({**(command or {}), **entries})))

    def frame(self, *names: str) -> Frame:
        """The named columns ("bird.pos") and tables ("bird") as they are now; with no names, all of them."""
        chosen = StringList(list(names))
        return _frame_of(self._fetch("skein_frame*", "skein_take_frame", chosen.pointer if names else ffi.NULL))

    def column(self, name: str, field: str | None = None, *, native: bool = False,
               out: NDArray[Any] | None = None) -> NDArray[Any]:
        """`column("bird.pos")` or `column("bird", "pos")`: a read-only array with a row an agent, in id order.

        With `native` it is in the field's own type, so an f32 is not widened and an enum counts from 0. With `out` the
        values go there, and that is returned.
        """
        name = name if field is None else f"{name}.{field}"
        wants_codes = native or (isinstance(out, np.ndarray) and out.dtype != object)
        with self._open() as handle:
            direct = _arrays.describe_if_any(handle, name)
            if direct and direct.empty.type != "string" and (direct.empty.type != "enum" or wants_codes):
                values = _arrays.read(handle, direct, native, out)
                if out is None:
                    values.flags.writeable = False
                return values

        frame = self.frame(name)
        if name not in frame:
            raise InputError(f"'{name}' is a table; its columns are {', '.join(frame)}")
        values = frame._native(name) if wants_codes else frame[name]
        return values if out is None else _arrays.fill(name, out, values)

    def table(self, name: str) -> "pandas.DataFrame":
        """A kind's agents, indexed by id, or a log's rows, by tick."""
        return self.frame(name).table(name)

    def metrics(self) -> "pandas.DataFrame":
        """A row a tick, from tick 0 or from the one that was loaded."""
        return self.table("metrics")

    def arrow(self, name: str) -> ArrowTable:
        """What `table` gives, for Polars, DuckDB, PyArrow and the like. Its ids or ticks are its first column."""
        with self._open() as handle:
            return ArrowTable("skein_arrow", handle, c_string(name))

    def drain(self, log: str) -> "pandas.DataFrame":
        """The rows that a log has gained since the last call, by tick. With `history=False` they are then let go."""
        frame = _frame_of(self._fetch("skein_frame*", "skein_drain", c_string(log)))
        self._pass_on_warnings()
        return frame.table(log)

    def set_column(self, name: str, values: ArrayLike, ids: ArrayLike | None = None) -> None:
        """Sets a field, such as "person.age", at once: for every agent in id order, or for `ids`. All or nothing."""
        with self._open() as handle:
            _arrays.set_column(handle, name, values, ids)

    def spawn(self, kind: str, agents: "pandas.DataFrame | Mapping[str, ArrayLike] | int") -> NDArray[np.int64]:
        """Makes an agent at once for each row of a frame or of a dict of columns, or so many, and gives their ids."""
        with self._open() as handle:
            return _arrays.spawn(handle, kind, agents)

    def kill(self, kind: str, ids: ArrayLike) -> None:
        """Kills them all at once, or none if one is not alive."""
        whom = _arrays.whole_numbers(ids, "ids")
        self._call("skein_kill", c_string(kind), _arrays.int64_pointer(whom), len(whom))

    def order(self, kind: str, ids: ArrayLike, name: str, arg: object = None, *, priority: float | str = "player",
              replace: bool = False, each: Sequence[object] | NDArray[Any] | None = None) -> Tickets:
        """Gives many agents an order at once. `arg` is as in a command; `each` has one for each agent instead."""
        whom = _arrays.whole_numbers(ids, "ids")
        given = {"arg": arg, "each": each, "priority": priority, "replace": replace}
        options = to_json({key: value for key, value in given.items() if value is not None})
        first = self._fetch("int64_t", "skein_order", c_string(kind), _arrays.int64_pointer(whom), len(whom),
                            c_string(name), c_string(options))
        return self.tickets(np.arange(first, first + len(whom)))

    def tickets(self, numbers: ArrayLike) -> Tickets:
        """Those with these `numbers`, which this run may have from the one that it was copied or saved from."""
        return Tickets(self._call, _arrays.whole_numbers(numbers, "tickets"))

    def view(self, port: int = 0, *, public_url: str | None = None) -> View:
        """Serves the viewer on this machine, in place of any earlier one. The page follows `step`."""
        if not 0 <= operator.index(port) < 2**16:
            raise InputError(f"a port is from 0 to 65535, not {port}")
        url = text(self._fetch("const char*", "skein_view", port, c_string(public_url) if public_url else ffi.NULL))
        self._end_outputs_in_time()
        return View(url, self._stop_viewing)

    def _stop_viewing(self) -> None:
        with self._lock:
            if self._handle is not None:
                self._fetch("const char*", "skein_view", _NO_VIEW, ffi.NULL)

    def snapshot(self) -> Snapshot:
        """The whole state, in memory: the world, minds, Lua's variables, waiting commands and the history."""
        with self._lock:
            tick = self.tick
            return Snapshot(self._fetch("skein_snapshot*", "skein_take_snapshot"), tick)

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back, or forward, to a snapshot of this run or of a copy. It also undoes a fault."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected what snapshot() gave, not {type(snapshot).__name__}")
        self._call("skein_restore", snapshot._handle)

    def copy(self, /, seed: int | None = None, *, params: Mapping[str, Param] | None = None,
             **more: Any) -> "Simulation":
        """An independent world, which is not recorded. A seed changes only later draws."""
        later_seed, changes = _changes(seed, params, more)
        handle = self._fetch("skein_simulation*", "skein_clone", later_seed, changes.pointer)
        twin = type(self).__new__(type(self))
        twin._adopt(ffi.gc(handle, library().skein_close), self._options, self._callbacks)
        return twin

    def __copy__(self) -> "Simulation":
        return self.copy()

    def __deepcopy__(self, _memo: object) -> "Simulation":
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        kept = ("threads", "compile", "timeout", "history", "host", "gpu")
        options = {name: getattr(self._options, name) for name in kept}
        return _unpickle, (type(self), self.save_bytes(), options)

    def save(self, path: Path) -> None:
        """Writes a file that stands alone, with the model in it. An old file is replaced only by a whole one."""
        self._call("skein_save", c_string(os.fspath(path)))

    def save_bytes(self) -> bytes:
        """What `save` would write."""
        start = ffi.new("const void**")
        size = self._fetch("size_t", "skein_save_bytes", start)
        with ffi.gc(start[0], library().skein_release_bytes) as saved:
            return bytes(ffi.buffer(saved, size))

    @property
    def state_hash(self) -> str:
        """Of all that decides what the run will do: also minds, Lua's variables and waiting commands."""
        return f"{self._fetch('uint64_t', 'skein_state_hash'):016x}"

    def diff(self, other: "Simulation") -> list[Difference]:
        """The first fields, queues and variables that differ. It is empty if nothing does."""
        if not isinstance(other, Simulation):
            raise TypeError(f"expected a Simulation, not {type(other).__name__}")
        found = ffi.new("const skein_difference**")
        first_lock, second_lock = sorted((self._lock, other._lock), key=id)  # In one order, against deadlock.
        with first_lock, second_lock, other._open() as theirs:
            count = self._fetch("size_t", "skein_diff", theirs, found)
        return [Difference(text(each.where), text(each.first), text(each.second))
                for each in (found[0][index] for index in range(count))]

    def reload(self, model: Path | None = None) -> None:
        """Takes the edited source, or another `model`, and keeps the world. A bad edit changes nothing."""
        try:
            self._call("skein_reload", ffi.NULL if model is None else c_string(os.fspath(model)))
        except InputError as error:
            raise BadEdit(str(error), error.file, error.line) from None
        self._pass_on_warnings()

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self._lock:
            if self._handle is None:
                raise InputError("the simulation is closed")
            yield self._handle

    def _call(self, function: str, *arguments: Any) -> None:
        with self._open() as handle:
            try:
                call(function, handle, *arguments)
            except ModelError as error:
                self._callbacks.explain(error)
                raise

    def _fetch(self, c_type: str, function: str, *arguments: Any) -> Any:
        with self._open() as handle:
            return fetch(c_type, function, handle, *arguments)

    def _pass_on_warnings(self) -> None:
        while warning := self._fetch("const char*", "skein_next_warning"):
            warnings.warn(text(warning), ModelWarning, stacklevel=3)
