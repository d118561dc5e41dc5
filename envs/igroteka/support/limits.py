"""The sizes past which input is refused at once. `docs/reference/limits.md` lists them."""

import os
import sys

from igroteka.support.mistakes import BadValue

MOST_TEXT_BYTES = 16 * 2**20
MOST_TOML_MARKS = 250_000  # keys, their parts, and values
MOST_NESTED = 32  # lists and tables in each other, and so the parts of a dotted key
MOST_LANES = 2**24
MOST_NODES = 2**28
MOST_THREADS = 1024


def check_memory(what: str, needed: float) -> None:
    """Untouched memory is granted freely, so the allocator would let a process be killed later."""
    if needed > (limit := _memory()):
        raise BadValue(
            f"{what} would take {needed / 2**30:,.1f} GB, "
            f"and the limit is the {limit / 2**30:,.1f} GB of memory that there is"
        )


def _memory() -> int:
    if sys.platform == "win32":  # it grants nothing that it does not have
        return 2**40
    import resource

    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    return machine if allowed == resource.RLIM_INFINITY else min(machine, allowed)
