"""What a comparison comes to, in one sentence."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from igroteka_agents.evaluation.statistics import Estimate, difference
from igroteka_agents.media.tables import interval


def verdict(
    rows: Mapping[str, Estimate], unit: str, form: Callable[[float], str], own: str | None = None
) -> dict[str, Any] | None:
    """On the best row and the next, or on one's `own` and the best of the others.

    A row is called the best only if it is ahead of each of the others beyond doubt.
    """
    ranked = sorted(rows, key=lambda name: -rows[name].value)
    if len(ranked) < 2:
        return None
    if own is not None and own != ranked[0]:
        ranked = [ranked[0], own]
    first, second, *_ = ranked
    gaps = {name: difference(rows[first], rows[name]) for name in ranked[1:]}
    beaten = [name for name, gap in gaps.items() if gap.ci95 and gap.ci95[0] > 0]
    gap, clear = gaps[second], len(beaten) == len(gaps)
    lead = f'"{first}" is ahead of "{second}" by {form(gap.value)} {unit}'.rstrip()
    if math.isclose(gap.value, 0, abs_tol=1e-12):
        lead = f'"{first}" and "{second}" are level'
    if gap.ci95 is None:
        lone = first if rows[first].ci95 is None else second
        words = f'The seeds do not allow a verdict: {lead}, but "{lone}" has one training seed.'
    elif clear:
        others = ", and ahead of all the others" * (len(gaps) > 1)
        words = f"{lead} (95% interval {interval(gap.ci95, form)}){others}."
    elif second in beaten:
        doubt = next(name for name in gaps if name not in beaten)
        words = f'The seeds do not allow a verdict: {lead}, but not clearly of "{doubt}".'
    else:
        ends = interval(gap.ci95, form)
        words = f"The seeds do not allow a verdict: {lead}, with a 95% interval of {ends}."
    if beaten and not clear:
        words += f" It is clearly ahead of {len(beaten)} of the {len(gaps)} others."
    found = {"first": first, "second": second, "difference": gap.value, "ci95": gap.ci95}
    return found | {"clear": clear, "words": words}
