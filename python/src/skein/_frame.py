from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from skein._errors import InputError

if TYPE_CHECKING:
    import pandas

DTYPES: dict[str, type] = {"i32": np.int32, "u8": np.uint8, "bool": np.bool_, "id": np.int64, "ref": np.int64}
_MOST_NAMES_IN_A_BYTE = 256


@dataclass(frozen=True)
class Column:
    """As skein_column in skein.h. `numbers` has the shape (rows, width)."""

    type: str
    numbers: NDArray[Any]
    components: int = 1
    labels: Sequence[str] = ()
    shape: Sequence[int] = ()  # Only of an array of arrays.

    @property
    def sides(self) -> Sequence[int]:
        """The lengths of its arrays, the outermost first. An array of one item counts as that item."""
        items = self.numbers.shape[1] // self.components
        if items == 1:
            return []
        return self.shape or [items]

    def values(self) -> NDArray[Any]:
        if self.type in ("enum", "string"):
            return np.array(self.labels, dtype=object)[self.numbers.astype(np.intp)]
        return self.numbers.astype(DTYPES.get(self.type, np.float64), copy=False)

    @property
    def native_dtype(self) -> np.dtype[Any]:
        """Of anything but strings. An enum counts from 0."""
        if self.type == "enum":
            return np.dtype(np.uint8 if len(self.labels) <= _MOST_NAMES_IN_A_BYTE else np.int32)
        return np.dtype(np.float32 if self.type == "f32" else DTYPES.get(self.type, np.float64))

    @property
    def row_shape(self) -> tuple[int, ...]:
        return (*self.sides, *([self.components] if self.components > 1 else []))

    def split(self, field: str) -> dict[str, NDArray[Any]]:
        """One array for each number of the field, named as in CSV."""
        stems = [field]
        for side in self.sides:
            stems = [f"{stem}.{item + 1}" for stem in stems for item in range(side)]
        axes = [f".{axis}" for axis in "xyz"[:self.components]] if self.components > 1 else [""]
        return dict(zip((stem + axis for stem in stems for axis in axes), self.values().T))


class Frame(Mapping[str, NDArray[Any]]):
    """One tick's columns, by names such as "bird.pos". It never changes, and may outlive what it came from."""

    def __init__(self, tick: int, columns: dict[str, Column]) -> None:
        self.tick = tick
        self._columns = columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A read-only array with a row an agent, in id order. A ref is an id, or 0 for nil."""
        column = self._columns[name]
        values = column.values().reshape(len(column.numbers), *column.row_shape)
        values.flags.writeable = False
        return values

    def _native(self, name: str) -> NDArray[Any]:
        column = self._columns[name]
        if column.type == "string":
            return self[name]
        return column.numbers.astype(column.native_dtype).reshape(len(column.numbers), *column.row_shape)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<skein.Frame of tick {self.tick}: {', '.join(self)}>"

    def table(self, name: str) -> "pandas.DataFrame":
        """A kind (indexed by id), a log or "metrics" (by tick), "globals" or "params", with the columns of its CSV."""
        import pandas

        flat: dict[str, NDArray[Any]] = {}
        index = None
        for full_name, column in self._columns.items():
            if (field := full_name.removeprefix(f"{name}.")) == full_name:
                continue
            if column.type == "id":
                index = pandas.Index(column.values().ravel(), name=field)
            else:
                flat.update(column.split(field))
        if not flat and index is None and name not in ("globals", "params"):
            raise InputError(f"this frame has no table '{name}'")
        return pandas.DataFrame(flat, index=index)
