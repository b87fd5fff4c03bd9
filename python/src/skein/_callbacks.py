"""What the library calls back: `data`, which stands in for files, and the functions of `sk.host`."""

import json
import math
import os
import posixpath
import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from skein._errors import InputError
from skein._library import ffi, text
from skein._values import to_json

Host = Mapping[str, Callable[..., object]]


def _file_bytes(name: str, contents: Any) -> bytes:
    if isinstance(contents, (bytes, bytearray, memoryview)):
        return bytes(contents)
    if isinstance(contents, str):
        return contents.encode()

    import pandas

    if isinstance(contents, (Mapping, list)):
        contents = pandas.DataFrame(contents)
    if not isinstance(contents, (pandas.DataFrame, pandas.Series)):
        raise TypeError(f"the data for '{name}' must be a frame, a dict of columns, text or bytes, "
                        f"not {type(contents).__name__}")
    has_named_index = any(level is not None for level in contents.index.names)
    return str(contents.to_csv(index=has_named_index)).encode()


def _read_odd_number(entries: dict[str, Any]) -> object:
    """JSON has no infinity or NaN, so they pass as {"number": "inf"}."""
    is_odd = len(entries) == 1 and entries.get("number") in ("inf", "-inf", "nan")
    return float(entries["number"]) if is_odd else entries


def _write_odd_numbers(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value)}
    if isinstance(value, (list, tuple)):
        return [_write_odd_numbers(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _write_odd_numbers(item) for key, item in value.items()}
    return value


class _ByThread(threading.local):
    answer: Any = None  # The library reads it after the call has returned.
    error: BaseException | None = None


class _Files:
    def __init__(self, data: Mapping[str, object]) -> None:
        self.contents = {posixpath.normpath(os.fspath(name)): _file_bytes(name, each) for name, each in data.items()}
        self.unread = set(self.contents)

    def supply(self, _context: Any, name: Any, start: Any, size: Any) -> int:
        if text(name) not in self.contents:
            return 0
        self.unread.discard(text(name))
        contents = self.contents[text(name)]
        start[0] = ffi.from_buffer(contents)
        size[0] = len(contents)
        return 1


class _Functions:
    def __init__(self, host: Host) -> None:
        for name, function in host.items():
            if not callable(function):
                raise TypeError(f"the host's '{name}' must be a function, not {function!r}")
        self.host = dict(host)
        self.latest = _ByThread()

    def answer(self, _context: Any, name: Any, arguments: Any, answer: Any) -> int:
        try:
            said, status = self._call(text(name), text(arguments)), 0
        except BaseException as error:
            self.latest.error = error
            said, status = f"{type(error).__name__}: {error}", 1
        self.latest.answer = ffi.new("char[]", said.encode(errors="replace"))
        answer[0] = self.latest.answer
        return status

    def _call(self, name: str, arguments: str) -> str:
        if name not in self.host:
            raise InputError(f"`host` has no such function; it has {', '.join(self.host)}")
        return to_json(_write_odd_numbers(self.host[name](*json.loads(arguments, object_hook=_read_odd_number))))


class Callbacks:
    """It must outlive the simulation that it was given to, and that one's copies."""

    def __init__(self, data: Mapping[str, object] | None, host: Host | None) -> None:
        self._files = _Files(data or {})
        self._functions = _Functions(host or {})
        self.read_file = ffi.callback("skein_file_function", self._files.supply) if data else ffi.NULL
        self.host = ffi.callback("skein_host_function", self._functions.answer) if host else ffi.NULL

    def unread_files(self) -> list[str]:
        """A Lua file may still be required in any tick."""
        return sorted(name for name in self._files.unread if not name.endswith(".lua"))

    def explain(self, failure: Exception) -> None:
        """Gives a model's failure the exception of the host's function that caused it, if one did."""
        error, self._functions.latest.error = self._functions.latest.error, None
        if error is None or f"{type(error).__name__}: " not in str(failure):
            return
        if not isinstance(error, Exception):
            raise error
        failure.__cause__ = error
