"""Reads the files of docs/recording-format.md."""

import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from skein._arrow import ArrowTable
from skein._errors import InputError
from skein._frame import DTYPES, Column, Frame
from skein._library import c_string

if TYPE_CHECKING:
    import pandas

_APPLICATION_ID = 0x536B6569
_FORMAT_VERSION = 2
_IDS = {"name": "", "type": "id", "components": 1, "length": 0}


def _unpack(packed: bytes) -> bytes:
    import zstandard  # Here, so that only those who read stored frames need it.

    try:
        return zstandard.decompress(packed)
    except (zstandard.ZstdError, MemoryError, OverflowError) as error:  # A damaged frame may claim any size.
        raise InputError(f"a stored frame of this recording is damaged or too large: {error}") from None


def _strings(packed: bytes) -> list[str]:
    escaped = re.findall(rb"((?:[^\x00\x01]|\x01.)*)\x00", _unpack(packed), re.DOTALL)
    return [re.sub(rb"\x01(.)", rb"\1", text, flags=re.DOTALL).decode(errors="replace") for text in escaped]


def _width(field: dict[str, Any]) -> int:
    return int(field["components"] * max(field["length"], 1))


def _as_column(field: dict[str, Any], numbers: NDArray[Any], strings: list[str] | None = None) -> Column:
    names: list[str] = field.get("names", [])
    return Column(field["type"], numbers, field["components"], strings or names, field.get("shape", ()))


class Recording:
    """A save, or a recording that may still be being written. Nothing that it holds is ever changed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).resolve()
        if self._query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise InputError(f"{path} is not a Skein recording", str(path))
        if self._query("PRAGMA user_version")[0][0] > _FORMAT_VERSION:
            raise InputError(f"{path} is in the format of a later release of Skein", str(path))
        run = dict(self._query("SELECT key, value FROM run"))
        self.seed = int(run.get("later_seed", run["seed"]))
        self._schema = json.loads(run["schema"])

    def metrics(self) -> "pandas.DataFrame":
        """A row a tick."""
        names = self._schema["metrics"]
        return self._by_tick("SELECT * FROM metrics ORDER BY tick", names).astype(float)

    def hashes(self) -> "pandas.Series":
        """Each tick's, as `skein run` prints it."""
        return self._by_tick("SELECT tick, hash FROM ticks ORDER BY tick", ["hash"])["hash"]

    def commands(self) -> "pandas.DataFrame":
        """Each `command` that was tried, as a dict, with its `error` or None; indexed by tick."""
        table = self._by_tick("SELECT tick, command, error FROM commands ORDER BY rowid", ["command", "error"])
        return table.assign(command=table["command"].map(json.loads))

    def frame_ticks(self) -> list[int]:
        """The ticks at which agents were stored."""
        return [tick for (tick,) in self._query("SELECT tick FROM frames ORDER BY tick")]

    def frame(self, tick: int | None = None) -> Frame:
        """Every kind and the globals, at one of `frame_ticks()`: by default the last."""
        return self._frame([kind for kind in self._schema["kinds"] if kind["role"] != "log"], tick)

    def table(self, name: str, tick: int | None = None) -> "pandas.DataFrame":
        """A kind's agents in a stored frame, indexed by id, or all of a log's rows, by tick."""
        kinds = {kind["name"]: kind for kind in self._schema["kinds"]}
        if name == "metrics":
            return self.metrics()
        if name not in kinds:
            raise InputError(f"the recording has no table '{name}'; it has {', '.join(kinds)}")
        return self._log(name) if kinds[name]["role"] == "log" else self._frame([kinds[name]], tick).table(name)

    def arrow(self, name: str, tick: int | None = None) -> ArrowTable:
        """What `table` gives, for Polars, DuckDB, PyArrow and the like. Its ids or ticks are its first column."""
        if tick is not None and tick < 0:
            raise InputError(f"there is no tick {tick}")
        chosen = -1 if tick is None else tick
        return ArrowTable("skein_recording_arrow", c_string(str(self._path)), c_string(name), chosen)

    def _query(self, sql: str, *values: object) -> list[Any]:
        try:
            with closing(self._connect()) as database:
                database.text_factory = lambda raw: raw.decode(errors="replace")
                return database.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise InputError(f"cannot read {self._path} as a recording: {error}", str(self._path)) from None

    def _connect(self) -> sqlite3.Connection:
        """As Database::open_to_read does, in src/record."""
        # A recorder that was killed leaves half a save in a rollback journal, which only a writer can undo.
        mode = "rw" if self._has_beside("-journal") else "ro"
        database = sqlite3.connect(f"{self._path.as_uri()}?mode={mode}", uri=True)
        try:
            database.execute("PRAGMA schema_version").fetchall()
            return database
        except sqlite3.OperationalError as error:
            database.close()
            if "locked" in str(error):
                raise

        # The folder is read-only, or its disk lacks locks or shared memory.
        for suffix in ("-wal", "-journal"):
            if self._has_beside(suffix):
                raise InputError(f"part of {self._path} is still in {self._path.name}{suffix}, which cannot be merged "
                                 "here\nCopy both files to a local folder that you can write to.", str(self._path))
        return sqlite3.connect(f"{self._path.as_uri()}?immutable=1", uri=True)

    def _has_beside(self, suffix: str) -> bool:
        try:
            return os.path.getsize(f"{self._path}{suffix}") > 0
        except OSError:
            return False

    def _by_tick(self, sql: str, names: list[str]) -> "pandas.DataFrame":
        import pandas

        rows = self._query(sql)
        ticks = pandas.Index([row[0] for row in rows], name="tick", dtype=np.int64)
        return pandas.DataFrame([row[1:] for row in rows], index=ticks, columns=names)

    def _log(self, name: str) -> "pandas.DataFrame":
        logs = {kind["name"]: kind for kind in self._schema["kinds"] if kind["role"] == "log"}
        taken: set[bytes] = set()
        for log in logs:
            sql_name = f"log_{log}"
            while sql_name.encode().lower() in taken:
                sql_name += "_"
            taken.add(sql_name.encode().lower())
            if log == name:
                break
        types = {number: field["type"] for field in logs[name]["fields"]
                 for number in _as_column(field, np.empty((0, _width(field)))).split(field["name"])}
        table = self._by_tick('SELECT * FROM "{}" ORDER BY rowid'.format(sql_name.replace('"', '""')), list(types))
        table = table.fillna({number: 0 for number, kind in types.items() if kind == "ref"})
        return table.astype({number: DTYPES.get(kind, float) for number, kind in types.items()
                             if kind not in ("enum", "string")})

    def _frame(self, kinds: list[dict[str, Any]], tick: int | None) -> Frame:
        stored = self.frame_ticks()
        tick = stored[-1] if tick is None else int(tick)
        if tick not in stored:
            nearest = stored[np.abs(np.subtract(stored, tick)).argmin()]
            raise InputError(f"tick {tick} has no stored frame; the nearest is at tick {nearest}")
        columns = {}
        for kind in kinds:
            name = kind["name"]
            if kind["role"] != "globals":
                columns[f"{name}.id"] = self._column(name, _IDS, tick)
            if kind["role"] == "cells" and kind["position"] < 0:
                columns[f"{name}.pos"] = self._centres(kind)
            columns.update({f"{name}.{field['name']}": self._column(name, field, tick) for field in kind["fields"]})
        return Frame(tick, columns)

    def _column(self, kind: str, field: dict[str, Any], tick: int) -> Column:
        ((packed, strings),) = self._query("SELECT numbers, strings FROM columns WHERE kind = ? AND field = ? "
                                           "AND tick <= ? ORDER BY tick DESC LIMIT 1", kind, field["name"], tick)
        planes = np.frombuffer(_unpack(packed), np.uint8)
        numbers = planes.reshape(8, len(planes) // 8).T.copy().reshape(-1).view("<f8").reshape(-1, _width(field))
        return _as_column(field, numbers, _strings(strings) if strings else None)

    def _centres(self, cells: dict[str, Any]) -> Column:
        space = self._schema["spaces"][cells["space"]]
        axes = space["dimensions"]
        origin = np.array(space.get("origin", [0, 0, 0])[:axes])
        squares = np.indices(cells["squares"][:axes][::-1]).reshape(axes, -1)[::-1].T
        return Column("f64", origin + (squares + 0.5) * cells["side"], axes)
