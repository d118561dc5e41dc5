"""The 95% interval of a mean, from a sample's summary."""

import math

TAIL = 0.025  # the chance of a miss on each side
MANY = 50  # values, from which on a sample shows where its short tail ends

Range = tuple[float, float]


def student(mean: float, error: float, freedom: float) -> list[float]:
    from scipy.special import stdtrit  # takes a while, which most commands need not pay

    reach = float(stdtrit(freedom, 1 - TAIL)) * error
    return [mean - reach, mean + reach]


def within(bounds: Range, mean: float, sd: float, count: int) -> list[float]:
    """Of values that cannot leave `bounds`. For values at the two ends it is Clopper-Pearson's."""
    if sd == 0:
        unseen = 1 - TAIL ** (1 / count)  # the share of other values that may have been missed
        return [mean + unseen * (bound - mean) for bound in bounds]
    return [_end(bounds, mean, sd, count, side) for side in (0, 1)]


def of_sample(seen: Range, mean: float, sd: float, count: int) -> list[float]:
    """Of two or more values with no known bounds, of which `seen` are the least and the greatest.

    It is Student's, moved towards the longer tail, which a sample tends to miss.
    """
    least, greatest = seen
    if sd == 0 or is_constant(seen):
        return within(_around(mean), mean, 0, count)
    low, high = student(mean, sd / math.sqrt(count), count - 1)
    tail = max(greatest - mean, least - mean, key=abs)
    # The more of the variance is one value's, the farther beyond it the next may lie.
    farthest = mean + tail * (1 + min(tail**2 / (count - 1) / sd**2, 1) ** 2)
    skewed = within((min(least, farthest), max(greatest, farthest)), mean, sd, count)
    towards_tail = max if tail > 0 else min
    if tail > 0 or count >= MANY:
        high = towards_tail(high, skewed[1])
    if tail <= 0 or count >= MANY:
        low = towards_tail(low, skewed[0])
    return [max(low, 0.0) if least == 0 else low, high]


def is_constant(seen: Range) -> bool:
    """But for rounding."""
    return math.isclose(*seen, rel_tol=1e-12)


def _around(value: float) -> Range:
    """Where values may lie that a constant sample has missed: within its size, or within 1."""
    if value in (0, 1):
        return 0.0, 1.0
    if value == -1:
        return -1.0, 1.0
    reach = max(abs(value), 1)
    return value - reach, value + reach


def _end(bounds: Range, mean: float, sd: float, count: int, side: int) -> float:
    """A quantile of the Bayesian bootstrap, with one more value at the low (0) or high (1) bound.

    The beta distribution with its mean and variance stands in for drawing it.
    """
    from scipy.special import betaincinv

    low, width = bounds[0], bounds[1] - bounds[0]
    share = min(max((mean - low) / width, 0), 1)
    if share == side:
        return float(bounds[side])
    centre = (count * share + side) / (count + 1)
    squares = (count - 1) * (sd / width) ** 2 + (share - side) ** 2 * count / (count + 1)
    size = max(centre * (1 - centre) * (count + 1) * (count + 2) / squares - 1, count + 1)
    quantile = betaincinv(centre * size, (1 - centre) * size, 1 - TAIL if side else TAIL)
    return low + width * float(quantile)
