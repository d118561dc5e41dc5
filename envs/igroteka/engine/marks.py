"""What is noted on a function that kernels may call."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    inlined: bool = False  # it is always merged into its caller
    checked: bool = False  # an index that is negative or outside its array raises
    safe: bool = False  # it does what its Python does, or raises: see `safety`
    takes_count: bool = False  # its second argument must be from 1 to `MOST_COUNT`


MOST_COUNT = 2**31


def mark_of(function: object) -> Mark | None:
    mark = getattr(function, "_igroteka_mark", None)
    return mark if isinstance(mark, Mark) else None


def is_ours(function: object) -> bool:
    """Igroteka's own functions keep to the machine's arithmetic, in whatever task they serve."""
    return str(getattr(function, "__module__", "")).startswith("igroteka.")
