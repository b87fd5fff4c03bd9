"""Small things that a Simulation hands out."""

import html
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from skein._arrays import int64_pointer
from skein._library import ffi, library

# Calls a function of the library's with a simulation's handle and these arguments.
Caller = Callable[..., None]

# By skein_ticket_state.
_STATES = ["queued", "running", "done", "failed", "cancelled"]


class Snapshot:
    """The whole state of a run at one `tick`, for `Simulation.restore`. It never changes."""

    def __init__(self, handle: Any, tick: int) -> None:
        self._handle = ffi.gc(handle, library().skein_release_snapshot)
        self.tick = tick

    def __repr__(self) -> str:
        return f"<skein.Snapshot of tick {self.tick}>"

    def __copy__(self) -> "Snapshot":
        return self

    def __deepcopy__(self, _memo: object) -> "Snapshot":
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Snapshot cannot leave its process\nPickle the Simulation, or save it.")


class Difference(NamedTuple):
    """A key or a name, and its value in each of two runs."""

    where: str
    first: str
    second: str


class Tickets:
    """The tickets of one `Simulation.order`, as its agents were given. An index gives one, and a slice or a mask some.

    `numbers` name them in that run, and in its copies and saves: see `Simulation.tickets`.
    """

    def __init__(self, call: Caller, numbers: NDArray[np.int64]) -> None:
        self._call = call
        self.numbers = numbers

    @property
    def status(self) -> Any:
        """ "queued", "running", "done", "failed" or "cancelled": a list of those, or one for a single ticket."""
        numbers = np.ravel(self.numbers)
        states = ffi.new("skein_ticket_state[]", len(numbers))
        self._call("skein_ticket_states", int64_pointer(numbers), len(numbers), states)
        names = [_STATES[state] for state in states]
        return names if np.ndim(self.numbers) > 0 else names[0]

    def cancel(self) -> None:
        """Those that have ended stay as they are."""
        numbers = np.ravel(self.numbers)
        self._call("skein_cancel", int64_pointer(numbers), len(numbers))

    def __len__(self) -> int:
        return int(np.size(self.numbers))

    def __getitem__(self, index: Any) -> "Tickets":
        return Tickets(self._call, np.ravel(self.numbers)[index])

    def __iter__(self) -> Iterator["Tickets"]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<skein.Tickets {self.numbers}>"


class View:
    """The viewer of a simulation, at `url`. A notebook shows it."""

    def __init__(self, url: str, close: Callable[[], None]) -> None:
        self.url = url
        self.close = close

    def __enter__(self) -> "View":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return self.url

    def __repr__(self) -> str:
        return f"<skein.View at {self.url}>"

    def _repr_html_(self) -> str:
        url = html.escape(self.url)
        return (f'<iframe src="{url}" title="Skein" style="width: 100%; height: 600px; border: 0"></iframe>'
                f'<a href="{url}" target="_blank">Open in a tab of its own</a>')
