"""Checked reading of a model file's fields. A model file may come from anyone."""

import codecs
import stat
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import orjson
from numpy.typing import NDArray

from slickdetect.common.files import FileState, file_state
from slickdetect.errors import ModelError, UsageError

T = TypeVar("T")


def load(path: Path, what: str, from_dict: Callable[[Any], T], most_mb: int) -> T:
    """Raises ModelError. A file is parsed once per change."""
    try:
        status = path.stat()
        require(stat.S_ISREG(status.st_mode), "it is not a file")
        require(status.st_size <= most_mb << 20, f"it is larger than {most_mb} MB")
        return cast(T, _parsed(path.absolute(), from_dict, file_state([path])))
    except OSError as error:
        fault = str(error.strerror)
    except orjson.JSONDecodeError as error:
        fault = f"it is not JSON in UTF-8, or is cut off (line {error.lineno})"
    except UsageError as error:
        fault = str(error)
    raise ModelError(f"cannot use the {what} {path}: {fault}")


@lru_cache(maxsize=8)
def _parsed(path: Path, from_dict: Callable[[Any], object], _state: FileState) -> object:
    return from_dict(orjson.loads(path.read_bytes().removeprefix(codecs.BOM_UTF8)))


def require(condition: object, fault: str) -> None:
    """Raises ModelError with `fault` unless the condition holds."""
    if not condition:
        raise ModelError(fault)


def field(stored: Mapping[str, Any], key: str, kind: type[T]) -> T:
    """A value of exactly this type, except that a whole number passes for a float."""
    value = stored.get(key)
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        raise ModelError(f"{key!r} is missing or is not of type {kind.__name__}")
    return value


def texts(stored: Mapping[str, Any], key: str) -> list[str]:
    """A list of strings."""
    values = field(stored, key, list)
    require(all(isinstance(value, str) for value in values), f"{key!r} must hold only text")
    return values


def numbers(stored: Mapping[str, Any], key: str, *shape: int | None) -> NDArray[np.float64]:
    """An array of finite numbers. None in the shape allows any length."""
    try:
        values = np.array(field(stored, key, list))
    except ValueError:
        raise ModelError(f"{key!r} has rows of unequal length") from None
    require(values.dtype.kind in "iuf" and np.isfinite(values).all(), f"{key!r} must hold only numbers")
    require(
        values.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, values.shape, strict=True)),
        f"{key!r} has the wrong size",
    )
    return values.astype(np.float64)


def indices(stored: Mapping[str, Any], key: str, length: int | None, allowed: range) -> NDArray[np.intp]:
    """A vector of whole numbers in `allowed`. None allows any length."""
    values = numbers(stored, key, length)
    whole = (values == np.floor(values)) & (values >= allowed.start) & (values < allowed.stop)
    require(whole.all(), f"{key!r} must hold whole numbers from {allowed.start} to {allowed.stop - 1}")
    return values.astype(np.intp)
