"""The levels of categories: their names, as a model file holds them, and their codes."""

import math
from collections.abc import Hashable
from numbers import Number
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array
from ._columns import Column, check_types, is_missing

Levels: TypeAlias = dict[str, int]  # the code of each name, in the order of the codes
Categories: TypeAlias = dict[int, Levels]  # by column

UNSEEN = -1


def _name(value: Any) -> str | None:
    """None for a missing value. A whole number has one name, whatever its type."""
    if isinstance(value, str):
        return str.__str__(value)
    if type(value) is int or isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if type(value) is not float and value is not None:
        check_types([value])
    if is_missing(value):
        return None
    if not isinstance(value, Hashable):
        raise ValueError(f"a {type(value).__name__} cannot be a level")
    if not isinstance(value, Number):
        return str(value)  # an interval of pandas.cut, say
    number: Any = value
    return str(int(number)) if math.isfinite(number) and number % 1 == 0 else repr(float(number))


def _names_a_number(name: str) -> bool:
    try:
        return name == _name(int(name) if name.lstrip("-").isdecimal() else float(name))
    except ValueError:
        return False


def has_text_levels(categories: Categories) -> bool:
    """Whether some level could not be a cell of an array of numbers."""
    return not all(all(map(_names_a_number, levels)) for levels in categories.values())


def extended(levels: Levels, names: set[str]) -> Levels:
    """`levels` itself, or a copy with the new names at its end."""
    added = sorted(name for name in names if name not in levels)
    if any("\0" in name for name in added):
        raise ValueError("a level holds a null character")
    return levels | {name: len(levels) + k for k, name in enumerate(added)} if added else levels


def encode(column: Column, levels: Levels, grows: bool, cells: Array) -> tuple[Levels, bool]:
    """Writes the codes into `cells`. Returns the levels, and whether any value was unseen."""
    values, places = column.distinct()
    names = [value if type(value) is str else _name(value) for value in values]
    if grows:
        levels = extended(levels, {name for name in names if name is not None})
    codes = [math.nan if name is None else levels.get(name, UNSEEN) for name in names]
    cells[:] = codes if places is None else np.array(codes, cells.dtype)[places]
    return levels, UNSEEN in codes
