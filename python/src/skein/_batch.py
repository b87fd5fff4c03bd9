import operator
import os
import threading
import time
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skein._arrays import _TYPE_CODES, as_array
from skein._errors import InputError, ModelWarning
from skein._library import StringList, c_string, call, fetch, ffi, library, text
from skein._many import Keywords, seed_array
from skein._values import Param

# Ticks go to the library in stretches that take about this long, so that Python hears a Ctrl-C between them.
_STRETCH_SECONDS = 0.05
_DTYPES: dict[str, type] = {"i32": np.int32, "u8": np.uint8, "bool": np.bool_, "id": np.int64, "ref": np.int64,
                            "enum": np.int32, "string": np.int32}


@dataclass(frozen=True)
class Described:
    """A column of a batch. `shape` is that of one agent's value."""

    name: str
    type: str
    shape: tuple[int, ...]
    labels: tuple[str, ...]

    @property
    def table(self) -> str:
        return self.name.partition(".")[0]


class Batch:
    """Many worlds of one model, stepped together on all cores. Each has the bits that it would have alone.

    The keywords `seeds` (1 to `worlds`), `threads`, `compile`, `timeout`, `gpu`, `data` and `host` are options. Others
    set params in every world. If the model has a param called `seeds`, that keyword sets it, and
    `options={"seeds": ...}` gives the seeds.
    """

    def __init__(self, model: str | os.PathLike[str], worlds: int, /, seeds: Any = None, threads: int = 0, *,
                 params: Mapping[str, Param] | None = None, **keywords: Any) -> None:
        self._worlds = operator.index(worlds)
        if self._worlds < 1:
            raise InputError(f"a batch has at least one world, not {worlds}")
        keywords["threads"] = threads
        if seeds is not None:
            keywords["seeds"] = seeds
        given = Keywords(model, {"seeds": None}, params, keywords)
        self._callbacks = given.callbacks
        chosen = None if given["seeds"] is None else self._seeds(given["seeds"])
        self._lock = threading.RLock()
        self._described: dict[str, Described] = {}
        handle = fetch("skein_batch*", "skein_open_batch", c_string(os.fspath(model)), given.c_options(), self._worlds,
                       _pointer("uint64_t", chosen))
        self._handle = ffi.gc(handle, library().skein_close_batch)
        self._pass_on_warnings()

    def close(self) -> None:
        """Frees the worlds now, and not when the object is collected."""
        with self._lock:
            if self._handle is not None:
                ffi.release(self._handle)
                self._handle = None

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._worlds

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Batch cannot be copied or pickled")

    def step(self, ticks: int = 1, mask: ArrayLike | None = None) -> None:
        """Runs so many ticks of every world, or of those where `mask` is true. One that has stopped stays as it is."""
        chosen = self._mask(mask)
        left, stretch = operator.index(ticks), 1
        while True:
            begun = time.monotonic()
            self._call("skein_batch_step", min(left, stretch), _pointer("uint8_t", chosen))
            self._pass_on_warnings()
            left -= stretch
            if left <= 0 or (self.stopped if chosen is None else self.stopped[chosen]).all():
                return
            stretch = stretch * 2 if time.monotonic() - begun < _STRETCH_SECONDS else max(stretch // 2, 1)

    def reset(self, mask: ArrayLike | None = None, seeds: Iterable[int] | None = None) -> None:
        """Takes every world, or those where `mask` is true, back to tick 0.

        `seeds` has one for every world, or one for each that is reset. Without it they keep theirs.
        """
        chosen = self._mask(mask)
        every_seed = None if seeds is None else self._seeds(seeds, chosen)
        self._call("skein_batch_reset", _pointer("uint8_t", chosen), _pointer("uint64_t", every_seed))
        self._pass_on_warnings()

    @property
    def ticks(self) -> NDArray[np.int64]:
        return self._each(np.int64, "int64_t", "skein_batch_ticks")

    @property
    def stopped(self) -> NDArray[np.bool_]:
        """For each world, whether it needs a reset to go on: the model has called `sk.stop`, or has failed."""
        return self._each(np.bool_, "uint8_t", "skein_batch_stopped")

    @property
    def hashes(self) -> list[str]:
        return [f"{number:016x}" for number in self._each(np.uint64, "uint64_t", "skein_batch_hashes").tolist()]

    def counts(self, table: str) -> NDArray[np.int64]:
        """How many agents of a kind each world has, or how many rows its latest tick added to a log."""
        return self._each(np.int64, "int64_t", "skein_batch_counts", c_string(table))

    def column(self, name: str, field: str | None = None, *, fill: Any = None, native: bool = False,
               out: NDArray[Any] | None = None) -> NDArray[Any]:
        """An array shaped (world, agent, ...), with each world's agents in id order.

        If the worlds have different counts, `fill` says what pads the shorter; without it, that is an error. With
        `native`, an f32 stays one and an enum is its number, from 0. `out` takes the numbers in place of a new array.
        """
        column = self._describe(name if field is None else f"{name}.{field}")
        as_text = out is None and (column.type == "string" or (column.type == "enum" and not native))
        if out is not None and column.type == "string":
            raise InputError(f"'{column.name}' holds strings, which cannot go into `out`")
        with self._lock:
            counts = self.counts(column.table)
            room = self._new_room(column, int(counts.max()), native) if out is None else self._checked_room(column, out)
            if fill is None:
                _refuse_unequal(column, counts, room.shape[1], "Give fill=VALUE to pad the shorter.")

            labels = ffi.new("const char* const**")
            self._call("skein_batch_read", c_string(column.name), _TYPE_CODES[room.dtype], ffi.from_buffer(room),
                       room.size, fill is not None, labels)
            if as_text:
                room = np.array([*_strings(labels[0]), ""], dtype=object)[room]
        if fill is not None:
            room[np.arange(room.shape[1]) >= counts[:, None]] = _checked_fill(column, room, fill)
        return room

    def set_column(self, name: str, values: ArrayLike, *, padded: bool = False) -> None:
        """Writes an array shaped (world, agent, ...), checked as any store is: to every world, or to none.

        With `padded`, a world may have fewer agents than the array, whose other rows are then ignored.
        """
        column = self._describe(name)
        array = as_array(name, values)
        self._check_shape(column, array)
        with self._lock:
            counts = self.counts(column.table)
            if not padded:
                _refuse_unequal(column, counts, array.shape[1], "Give padded=True if the other rows are to be ignored.")
            labels = None
            if array.dtype.kind in "OU" and column.type in ("enum", "string"):
                array, labels = _labelled(column, array, counts)
            numbers = _as_numbers(column, array)
            self._call("skein_batch_write", c_string(name), _TYPE_CODES[numbers.dtype], ffi.from_buffer(numbers),
                       numbers.size, padded, ffi.NULL if labels is None else labels.pointer)

    def _describe(self, name: str) -> Described:
        if name not in self._described:
            column, lengths, depth = ffi.new("const skein_column**"), ffi.new("const size_t**"), ffi.new("size_t*")
            with self._lock:
                self._call("skein_batch_column", c_string(name), column, lengths, depth)
                found = column[0]
                sides = [lengths[0][level] for level in range(depth[0])] if found.width > found.components else []
                axes = [found.components] if found.components > 1 else []
                labels = tuple(text(found.labels[index]) for index in range(found.label_count))
                self._described[name] = Described(name, text(found.type), (*sides, *axes), labels)
        return self._described[name]

    def _check_shape(self, column: Described, array: NDArray[Any]) -> None:
        if array.ndim < 2 or array.shape[0] != self._worlds or array.shape[2:] != column.shape:
            wanted = ", ".join(map(str, (self._worlds, "agents", *column.shape)))
            raise InputError(f"'{column.name}' needs an array shaped ({wanted}), not {array.shape}")

    def _new_room(self, column: Described, rows: int, native: bool) -> NDArray[Any]:
        dtype = np.float32 if native and column.type == "f32" else _DTYPES.get(column.type, np.float64)
        return np.zeros((self._worlds, rows, *column.shape), dtype)

    def _checked_room(self, column: Described, out: NDArray[Any]) -> NDArray[Any]:
        self._check_shape(column, out)
        if not (out.flags.c_contiguous and out.flags.writeable and out.flags.aligned):
            raise InputError("`out` must be writeable, and contiguous in C's order")
        if out.dtype not in _TYPE_CODES or (out.dtype == np.bool_ and column.type != "bool"):
            raise InputError(f"'{column.name}' cannot go into an array of {out.dtype}")
        return out

    def _mask(self, mask: ArrayLike | None) -> NDArray[np.bool_] | None:
        if mask is None:
            return None
        array = np.asarray(mask)
        if array.shape != (self._worlds,) or not (array.dtype == np.bool_ or np.isin(array, (0, 1)).all()):
            raise InputError(f"a mask is {self._worlds} booleans, one for each world")
        return np.ascontiguousarray(array, dtype=np.bool_)

    def _seeds(self, seeds: Iterable[int], mask: NDArray[np.bool_] | None = None) -> NDArray[np.uint64]:
        given = seed_array(seeds)
        if len(given) == self._worlds:
            return given
        if mask is None or len(given) != mask.sum():
            other = "" if mask is None else f", or {mask.sum()} for those that are reset"
            raise InputError(f"{self._worlds} worlds need as many seeds{other}, not {len(given)}")
        every = np.zeros(self._worlds, np.uint64)
        every[mask] = given
        return every

    def _each(self, dtype: type, c_type: str, function: str, *arguments: Any) -> NDArray[Any]:
        array: NDArray[Any] = np.empty(self._worlds, dtype)
        self._call(function, *arguments, _pointer(c_type, array))
        return array

    def _call(self, function: str, *arguments: Any) -> None:
        with self._lock:
            if self._handle is None:
                raise InputError("the batch is closed")
            call(function, self._handle, *arguments)

    def _pass_on_warnings(self) -> None:
        warning = ffi.new("const char**")
        while True:
            self._call("skein_batch_next_warning", warning)
            if not warning[0]:
                return
            warnings.warn(text(warning[0]), ModelWarning, stacklevel=3)


def _pointer(c_type: str, array: NDArray[Any] | None) -> Any:
    return ffi.NULL if array is None else ffi.from_buffer(f"{c_type}[]", array)


def _strings(pointers: Any) -> list[str]:
    strings: list[str] = []
    while pointers[len(strings)]:
        strings.append(text(pointers[len(strings)]))
    return strings


def _refuse_unequal(column: Described, counts: NDArray[np.int64], rows: int, way_out: str) -> None:
    """The library refuses this too, but cannot name Python's way out."""
    fewest = counts.argmin()
    if counts[fewest] < rows:
        raise InputError(f"world {fewest} has {counts[fewest]} rows of '{column.table}', and the array has {rows}\n"
                         f"  {way_out}")


def _checked_fill(column: Described, room: NDArray[Any], fill: Any) -> Any:
    """NumPy would make -1 into 255, or into true, without a word."""
    is_whole = isinstance(fill, (int, np.integer, np.bool_)) or (isinstance(fill, float) and fill.is_integer())
    if room.dtype.kind in "biu" and not (is_whole and np.int64(fill).astype(room.dtype) == fill):
        raise InputError(f"'{column.name}' is read as {room.dtype}, which cannot be filled with {fill!r}\n"
                         "  Choose another value, or give an array of floats as `out`.")
    return fill


def _labelled(column: Described, array: NDArray[Any], counts: NDArray[np.int64]) -> tuple[NDArray[Any], StringList]:
    """Strings as indexes into a list of them. The padding may hold anything."""
    used = np.arange(array.shape[1]) < counts[:, None]
    strings = array[used]
    for value in strings.flat:
        if not isinstance(value, str):
            raise InputError(f"'{column.name}' holds strings, not {value!r}")
    labels, places = np.unique(strings, return_inverse=True)
    indexes = np.zeros(array.shape, np.int64)
    indexes[used] = places.reshape(strings.shape)
    return indexes, StringList(labels.tolist())


def _as_numbers(column: Described, array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind not in "biuf":
        raise InputError(f"'{column.name}' is of type {column.type}, and cannot take an array of {array.dtype}")
    return np.require(array, array.dtype if array.dtype in _TYPE_CODES else np.float64, ["C_CONTIGUOUS", "ALIGNED"])
