"""Whole columns, between NumPy and a simulation's handle."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skein._errors import InputError
from skein._frame import Column
from skein._library import StringList, c_string, call, fetch, ffi, text

# By skein_type.
_TYPES: list[np.dtype[Any]] = [np.dtype(each) for each in (np.float64, np.float32, np.int64, np.int32, np.uint8)]
_TYPE_CODES = {dtype: code for code, dtype in enumerate(_TYPES)} | {np.dtype(np.bool_): _TYPES.index(np.dtype("u1"))}


@dataclass(frozen=True)
class Description:
    """A field or the ids of a kind, as skein_describe_column gives it."""

    name: str
    rows: int
    empty: Column  # With no rows.


def describe(handle: Any, name: str) -> Description:
    result, lengths, depth = ffi.new("const skein_column**"), ffi.new("const size_t**"), ffi.new("size_t*")
    call("skein_describe_column", handle, c_string(name), result, lengths, depth)
    column = result[0]
    labels = [text(column.labels[index]) for index in range(column.label_count)]
    shape = [lengths[0][level] for level in range(depth[0])] if depth[0] > 1 else []
    empty = Column(text(column.type), np.empty((0, column.width)), column.components, labels, shape)
    return Description(name, column.rows, empty)


def describe_if_any(handle: Any, name: str) -> Description | None:
    try:
        return describe(handle, name)
    except InputError:
        return None


def check_out(name: str, out: NDArray[Any], shape: tuple[int, ...]) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"`out` must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape:
        raise InputError(f"'{name}' has the shape {shape}, and `out` has {out.shape}")
    if not out.flags.writeable:
        raise InputError("`out` is read-only")


def fill(name: str, out: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    """For what cannot be copied straight into `out`."""
    check_out(name, out, values.shape)
    only_rounds = values.dtype.kind == "f" and out.dtype.kind == "f"
    if not only_rounds and not np.can_cast(values.dtype, out.dtype):
        raise InputError(f"'{name}' is of type {values.dtype}, which an array of {out.dtype} cannot hold")
    out[...] = values
    return out


def read(handle: Any, column: Description, native: bool, out: NDArray[Any] | None) -> NDArray[Any]:
    """Of anything but strings. An enumeration comes as numbers."""
    shape = (column.rows, *column.empty.row_shape)
    dtype = column.empty.native_dtype if native or column.empty.type != "f32" else np.dtype(np.float64)
    if out is None:
        out = np.empty(shape, dtype)
    check_out(column.name, out, shape)
    is_like_c = out.flags.c_contiguous and out.flags.aligned and out.dtype in _TYPE_CODES
    if not is_like_c or (out.dtype == np.bool_ and dtype != np.bool_):
        return fill(column.name, out, read(handle, column, True, None))
    call("skein_copy_column", handle, c_string(column.name), _TYPE_CODES[out.dtype], ffi.from_buffer(out), out.size)
    return out


def whole_numbers(values: ArrayLike, what: str) -> NDArray[np.int64]:
    array = np.atleast_1d(np.asarray(values))
    is_whole = array.dtype.kind in "iu" or (array.dtype.kind == "f" and bool(np.all(np.abs(array) < 2**53))
                                            and bool(np.all(array == np.floor(array))))
    if array.ndim > 1 or not is_whole:
        raise InputError(f"{what} must be a list of whole numbers, not {array.dtype} of the shape {array.shape}")
    return np.ascontiguousarray(array, np.int64)


def int64_pointer(array: NDArray[np.int64]) -> Any:
    return ffi.from_buffer("int64_t[]", array)


def as_array(name: str, values: Any) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise InputError(f"some values for '{name}' are masked\n  Fill them in, or leave out their agents.")
    try:
        array = np.asarray(values)
        # A frame holds vectors as a column of tuples, lists or arrays.
        has_rows = array.dtype == object and array.size > 0 and isinstance(array.flat[0], (tuple, list, np.ndarray))
        return np.array(array.tolist()) if has_rows else array
    except ValueError:
        raise InputError(f"the rows of '{name}' are not all of one shape") from None


def _numbers_and_labels(column: Description, values: Any) -> tuple[NDArray[Any], list[str] | None]:
    """In a type that the library takes."""
    categorical = getattr(values, "cat", values)
    has_codes = hasattr(categorical, "codes") and bool((categorical.codes >= 0).all())
    if has_codes and all(isinstance(label, str) for label in categorical.categories):
        return np.asarray(categorical.codes, np.int32), list(categorical.categories)

    array = as_array(column.name, values)
    if array.size == 0:
        return array.astype(np.int32), [] if column.empty.type == "string" else None
    if array.dtype.kind in "OU":
        items = array.ravel().tolist()
        if all(isinstance(item, str) for item in items):
            labels: dict[str, int] = {}
            codes = [labels.setdefault(item, len(labels)) for item in items]
            return np.array(codes, np.int32).reshape(array.shape), list(labels)
        if column.empty.type == "ref":
            items = [0 if item is None else item for item in items]
        for item in items:
            is_wanted = isinstance(item, str if column.empty.type in ("enum", "string") else (int, float, np.number))
            if not is_wanted:
                raise InputError(f"{item!r} does not fit in '{column.name}', which is of type {column.empty.type}")
        array = np.array(items, np.float64).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise InputError(f"an array of {array.dtype} does not fit in '{column.name}'")
    return array if array.dtype in _TYPE_CODES else array.astype(np.float64), None


class _Given:
    """One field's values as a skein_array, for as long as this object lives. A single value stands for every row's."""

    def __init__(self, column: Description, values: Any, rows: int) -> None:
        numbers, labels = _numbers_and_labels(column, values)
        shape = (rows, *column.empty.row_shape)
        if numbers.ndim == 0:
            numbers = np.broadcast_to(numbers, shape)
        if numbers.shape not in (shape, (rows, math.prod(column.empty.row_shape))) and (rows > 0 or numbers.size > 0):
            raise InputError(f"'{column.name}' needs the shape {shape}, not {numbers.shape}")

        self._numbers = np.require(numbers, requirements=["C_CONTIGUOUS", "ALIGNED"])
        self._field = ffi.new("char[]", c_string(column.name.partition(".")[2]))
        self._labels = StringList(labels or [])
        self.entries = {"field": self._field, "type": _TYPE_CODES[numbers.dtype], "count": numbers.size,
                        "values": ffi.from_buffer(self._numbers),
                        "labels": ffi.NULL if labels is None else self._labels.pointer}


def _field_to_write(handle: Any, name: str) -> Description:
    if column := describe_if_any(handle, name):
        return column
    # The library says what is wrong in the terms of a write.
    kind, _, field = name.partition(".")
    field_name = ffi.new("char[]", c_string(field))
    call("skein_set_column", handle, c_string(kind), ffi.new("skein_array*", {"field": field_name}), ffi.NULL, 0)
    raise InputError(f"'{name}' cannot be set")


def set_column(handle: Any, name: str, values: Any, ids: ArrayLike | None) -> None:
    column = _field_to_write(handle, name)
    if ids is None and getattr(getattr(values, "index", None), "name", None) == "id":
        ids = values.index
    whose = None if ids is None else whole_numbers(ids, "ids")
    given = _Given(column, values, column.rows if whose is None else len(whose))
    call("skein_set_column", handle, c_string(name.partition(".")[0]), ffi.new("skein_array*", given.entries),
         ffi.NULL if whose is None else int64_pointer(whose), 0 if whose is None else len(whose))


def _whole_fields(handle: Any, kind: str, columns: dict[str, Any]) -> list[tuple[Description, Any]]:
    """Joins the columns that a table has for the numbers of one field, such as "pos.x" and "pos.y"."""
    fields = []
    while columns:
        name = next(iter(columns))
        is_part = "." in name and not name.endswith(".length")
        column = _field_to_write(handle, f"{kind}.{name.partition('.')[0] if is_part else name}")
        parts = list(column.empty.split(name.partition(".")[0])) if is_part else [name]
        if name not in parts or not all(part in columns for part in parts):
            raise InputError(f"'{column.name}' is given whole, or as all of {', '.join(parts)}")
        values = [columns.pop(part) for part in parts]
        fields.append((column, np.stack(np.broadcast_arrays(*values), axis=-1) if is_part else values[0]))
    return fields


def _column_names(agents: Any) -> Iterable[Any]:
    if hasattr(agents, "keys"):
        return list(agents.keys())
    names = agents.dtype.names if isinstance(agents, np.ndarray) else getattr(agents, "columns", None)
    if names is None:
        raise TypeError(f"expected a frame, a dict of columns or a count, not {type(agents).__name__}")
    return list(names)


def spawn(handle: Any, kind: str, agents: Any) -> NDArray[np.int64]:
    if not isinstance(agents, (int, np.integer)):
        columns = {str(name): agents[name] for name in _column_names(agents)}
        lengths = {name: len(each) for name, each in columns.items()
                   if hasattr(each, "__len__") and not isinstance(each, str)}
        if len(set(lengths.values())) > 1:
            raise InputError("the columns differ in length: " + ", ".join(f"{n} has {k}" for n, k in lengths.items()))
        count = max(lengths.values(), default=len(agents.index) if hasattr(agents, "index") else 1)
    else:
        columns, count = {}, int(agents)
        if count < 0:
            raise InputError(f"cannot spawn {count} agents")

    given = [_Given(column, values, count) for column, values in _whole_fields(handle, kind, columns)]
    arrays = ffi.new("skein_array[]", [each.entries for each in given])
    first = fetch("int64_t", "skein_spawn", handle, c_string(kind), count, arrays, len(given))
    return np.arange(first, first + count, dtype=np.int64)
