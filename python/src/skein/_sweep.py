import operator
import os
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from skein._errors import InputError, ModelWarning
from skein._library import StringList, c_string, call, fetch, ffi, library, text
from skein._many import Keywords, seed_array
from skein._values import Param, setting

if TYPE_CHECKING:
    import pandas

_OPTIONS = {"design": None, "seeds": None, "ticks": None, "every_tick": False, "from_save": False, "progress": True}
_MOST_RUNS = 10_000_000
_WAIT_SECONDS = 0.1  # Python hears a Ctrl-C between waits.


def sweep(model: str | os.PathLike[str], design: Any = None, /, *, params: Mapping[str, Param] | None = None,
          **keywords: Any) -> "pandas.DataFrame":
    """Runs each row of `design` with each seed, on all cores, and returns a row for each run, under the design's index.

    `design` is a frame, or what makes one, with a column for each param that it sets and perhaps one called "seed".
    The keywords `ticks` (which is needed), `seeds` (a count from 1, or the seeds themselves), `every_tick`,
    `from_save`, `progress`, `threads`, `compile`, `timeout`, `gpu`, `data` and `host` are options. Others set params in
    every run. If the model has a param with an option's name, the keyword sets the param, and `options={...}` gives
    the option.
    """
    import pandas

    given = Keywords(model, _OPTIONS, params, keywords)
    if given["ticks"] is None:
        raise TypeError("a sweep needs the tick to stop at: give ticks=N, or options={'ticks': N} if the model has "
                        "a param of that name")
    if design is None:
        design = given["design"]
    table = pandas.DataFrame(index=[0]) if design is None else pandas.DataFrame(design)
    if not table.columns.is_unique:
        raise InputError(f"two columns of the design are called '{table.columns[table.columns.duplicated()][0]}'")

    with ffi.gc(_start(model, table, given), library().skein_close_sweep) as handle:
        _wait(handle, given["progress"])
        results = _results(handle)
    frame = _frame(table, results, given["every_tick"])
    if "error" in frame:
        errors = frame["error"][frame["error"] != ""]
        warnings.warn(f"{len(errors)} of the runs failed; see the column 'error'\n  The first: {errors.iloc[0]}",
                      ModelWarning, stacklevel=2)
    return frame


def _seeds(table: "pandas.DataFrame", seeds: Any) -> NDArray[np.uint64] | None:
    if "seed" in table:
        if seeds is not None:
            raise InputError("the design has a column of seeds, so no others can be given")
        return seed_array(table["seed"])
    if not isinstance(seeds, (int, np.integer)):
        return None if seeds is None else seed_array(seeds)
    if not 1 <= seeds <= _MOST_RUNS:
        raise InputError(f"a count of seeds is from 1 to {_MOST_RUNS}, not {seeds}")
    return np.arange(1, seeds + 1, dtype=np.uint64)


def _cells(table: "pandas.DataFrame") -> list[str]:
    for name in table:
        missing = table[name].isna()
        if missing.any():
            raise InputError(f"'{name}' has no value in row {table.index[missing][0]!r} of the design")
    return [setting(name, value).removeprefix(f"{name}=")
            for row in table.itertuples(index=False) for name, value in zip(table, row)]


def _start(model: str | os.PathLike[str], table: "pandas.DataFrame", given: Keywords) -> Any:
    seeds = _seeds(table, given["seeds"])
    varied = table.drop(columns="seed", errors="ignore")
    names = StringList([str(name).removeprefix("params/") for name in varied])
    values = StringList(_cells(varied))
    seed_list = ffi.NULL if seeds is None else ffi.from_buffer("uint64_t[]", seeds)
    plan = ffi.new("skein_sweep_plan*", {
        "size": ffi.sizeof("skein_sweep_plan"), "params": names.pointer, "values": values.pointer, "rows": len(table),
        "seeds": seed_list, "seed_count": 0 if seeds is None else len(seeds), "seed_by_row": "seed" in table,
        "ticks": operator.index(given["ticks"]), "every_tick": bool(given["every_tick"]),
        "from_save": bool(given["from_save"])})
    return fetch("skein_sweep*", "skein_start_sweep", c_string(os.fspath(model)), given.c_options(), plan)


def _wait(handle: Any, shows_progress: bool) -> None:
    from tqdm.auto import tqdm

    done, total = ffi.new("size_t*"), ffi.new("size_t*")
    call("skein_sweep_wait", handle, 0, done, total)
    with tqdm(total=total[0], unit="run", disable=not shows_progress) as bar:
        while True:
            call("skein_sweep_wait", handle, _WAIT_SECONDS, done, total)
            bar.update(done[0] - bar.n)
            while warning := fetch("const char*", "skein_sweep_next_warning", handle):
                warnings.warn(text(warning), ModelWarning, stacklevel=3)
            if done[0] == total[0]:
                return


def _results(handle: Any) -> dict[str, NDArray[Any]]:
    first, count = ffi.new("const skein_column**"), ffi.new("size_t*")
    call("skein_sweep_results", handle, first, count)
    results = {}
    for column in (first[0][index] for index in range(count[0])):
        name = text(column.name)
        numbers = np.frombuffer(ffi.buffer(column.values, column.rows * ffi.sizeof("double"))).copy()
        labels = [text(column.labels[index]) for index in range(column.label_count)]
        if name == "runs.seed":
            seeds = seed_array(map(int, labels))
            results[name] = (seeds.astype(np.int64) if seeds.max() < 2**63 else seeds)[numbers.astype(np.intp)]
        else:
            results[name] = np.array(labels, dtype=object)[numbers.astype(np.intp)] if labels else numbers
    return results


def _frame(table: "pandas.DataFrame", results: dict[str, NDArray[Any]], every_tick: bool) -> "pandas.DataFrame":
    """With the columns of the command's table, under the same names."""
    import pandas

    rows = table.iloc[results["runs.row"].astype(np.intp)]
    reserved = {"seed", "error", "tick"} if every_tick else {"seed", "error"}
    columns: dict[str, Any] = {}

    def add(group: str, name: str, values: Any) -> None:
        columns[f"{group}/{name}" if name in reserved or name in columns else name] = values

    for name in table.columns.drop("seed", errors="ignore"):
        add("params", str(name).removeprefix("params/"), rows[name].array)
    columns["seed"] = results["runs.seed"]
    has_errors = (results["runs.error"] != "").any()
    if every_tick:
        ticks = results["runs.tick"]
        columns["tick"] = ticks if has_errors else ticks.astype(np.int64)
    for name, values in results.items():
        if name.startswith("metrics."):
            add("metrics", name.removeprefix("metrics."), values)
    if has_errors:
        columns["error"] = results["runs.error"]
    return pandas.DataFrame(columns, index=rows.index)
