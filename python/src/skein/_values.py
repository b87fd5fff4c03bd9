"""Python's values as the library takes them."""

import json
import operator
from collections.abc import Mapping

import numpy as np

from skein._errors import InputError
from skein._library import StringList

Param = float | bool | str


def plain(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be sent to a model")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except ValueError as error:
        raise InputError(f"{value!r} cannot be sent to a model: {error}") from None


def setting(name: str, value: Param) -> str:
    if not isinstance(value, (str, int, float, np.number, np.bool_)):
        raise TypeError(f"param '{name}' must be a number, a boolean or a string, not {value!r}")
    return f"{name}={value if isinstance(value, str) else to_json(value)}"


def settings(params: Mapping[str, Param]) -> StringList:
    return StringList([setting(*item) for item in params.items()])


def checked_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise InputError(f"the seed must be from 0 to 2**64 - 1, not {seed}")
    return operator.index(seed)
