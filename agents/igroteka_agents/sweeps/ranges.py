"""What a search may choose for a key of the config."""

import math
from dataclasses import dataclass
from typing import Any

from igroteka.support.mistakes import BadValue
from igroteka_agents.limits import MOST_SWEEP_RUNS

Space = dict[str, "Range | list[Any]"]  # by dotted key


@dataclass(frozen=True)
class Range:
    """Of whole numbers, if both ends are written as such."""

    low: float
    high: float
    log: bool

    def __post_init__(self) -> None:
        if not all(
            (type(x) is int or isinstance(x, float)) and abs(x) < 1e300
            for x in (self.low, self.high)
        ):
            raise BadValue(f"the ends of a range must be numbers, not {self}")
        if not (0 if self.log else -math.inf) < self.low < self.high:
            raise BadValue(f"the range {self} must rise{', from above 0' * self.log}")

    def __str__(self) -> str:
        return f"{'log:' * self.log}{self.low}..{self.high}"

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def choices(self) -> range:
        """Its first whole numbers, which are more than a search can try."""
        return (
            range(int(self.low), int(self.high) + 1)[: MOST_SWEEP_RUNS + 1]
            if self.whole
            else range(0)
        )

    def rounded(self, value: float) -> float:
        """To about a thousandth of the range, or of the value, so that a config can be read."""
        digits = 3 - math.floor(math.log10(value if self.log else self.high - self.low))
        return value if self.whole else min(max(round(value, digits), self.low), self.high)
