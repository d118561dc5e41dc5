"""How much of a run is spent: of its steps or of its minutes, whichever ends first."""

from dataclasses import dataclass

QUARTERS = 4


@dataclass(frozen=True)
class Budget:
    steps: int
    minutes: float | None

    def spent(self, steps: int, seconds: float) -> float:
        """From 0 to 1."""
        of_time = seconds / (60 * self.minutes) if self.minutes else 0
        return min(max(steps / self.steps, of_time), 1)

    def quarters(self, steps: int, seconds: float) -> int:
        """How many whole quarters are spent."""
        return int(QUARTERS * self.spent(steps, seconds))


def can_measure(share: float, training: float, measuring: float) -> bool:
    """Whether so many seconds of `measuring` would stay within their share of the run."""
    return measuring <= share * (training + measuring) and share > 0
