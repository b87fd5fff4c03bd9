"""Python's values as the library takes them."""

import json
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from skein._errors import InputError
from skein._library import StringList

Param = float | bool | str
PARAM_TYPES = (str, int, float, np.number, np.bool_)


def plain(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"{value!r} cannot be sent to a model")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except ValueError as error:
        raise InputError(f"{value!r} cannot be sent to a model: {error}") from None


def setting(name: str, value: Param) -> str:
    if not isinstance(value, PARAM_TYPES):
        raise TypeError(f"param '{name}' must be a number, a boolean or a string, not {value!r}")
    return f"{name}={value if isinstance(value, str) else to_json(value)}"


def settings(params: Mapping[str, Param]) -> StringList:
    return StringList([setting(*item) for item in params.items()])


def all_params(params: Mapping[str, Param] | Param | None, keywords: Mapping[str, Any]) -> dict[str, Param]:
    """Those of `params={...}` and of the other keywords. A model may have one that is itself called "params"."""
    if isinstance(params, PARAM_TYPES):
        return {"params": params, **keywords}
    return {**(params or {}), **keywords}


def take_options(keywords: dict[str, Any], allowed: Sequence[str]) -> dict[str, Any]:
    """Takes `options={...}` out of the keywords, unless it is the value of a param of that name."""
    if isinstance(keywords.get("options"), PARAM_TYPES):
        return {}
    options = dict(keywords.pop("options", None) or {})
    if unknown := sorted(set(options) - set(allowed)):
        raise InputError(f"there is no option '{unknown[0]}', only {', '.join(allowed)}")
    return options


def checked_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise InputError(f"the seed must be from 0 to 2**64 - 1, not {seed}")
    return operator.index(seed)
