import ctypes
import sys
import threading
from typing import Any

from skein._library import call, ffi

_NAME = b"arrow_array_stream"
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi))

# Each capsule that a reader may still have, with its stream. A capsule's destructor would be the place to let go of
# that, but one written in Python loses any exception that is being raised as it runs.
_lent: list[tuple[object, Any]] = []
_lending = threading.Lock()
_REFERENCES_OF_OURS = 2  # The list's, and that of the call that counts them.


def _release(stream: Any) -> None:
    if stream.release:  # A reader that takes the stream over leaves a null.
        stream.release(stream)


def _stream_from(function: str, *arguments: object) -> Any:
    stream = ffi.gc(ffi.new("struct ArrowArrayStream*"), _release)
    call(function, *arguments, stream)
    return stream


class ArrowTable:
    """A table for whatever reads Arrow's C stream interface, such as `pyarrow.table`, `polars.DataFrame` and DuckDB.

    It never changes, can be read any number of times, and may outlive what it came from.
    """

    def __init__(self, function: str, *arguments: object) -> None:
        self._stream = _stream_from(function, *arguments)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        stream = _stream_from("skein_copy_arrow", self._stream)
        capsule = _new_capsule(int(ffi.cast("uintptr_t", stream)), _NAME, None)
        with _lending:
            _lent[:] = [loan for loan in _lent if sys.getrefcount(loan[0]) > _REFERENCES_OF_OURS]
            _lent.append((capsule, stream))
        return capsule
