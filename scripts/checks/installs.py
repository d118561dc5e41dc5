"""Try Igroteka as its users install it, from outside the checkout: all checks, or those named.

`make installs` runs them all, and CI runs `quick`. Environments are made in a temporary folder.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from checks import libraries, wheels
from checks.arm import arm
from checks.project import Skipped
from make_venv import Refusal

CHECKS: dict[str, Callable[[Path, Path], None]] = {
    check.__name__: check
    for check in (
        *(wheels.quick, wheels.wheel, wheels.lowest, wheels.git, wheels.plain_numba),
        *(wheels.read_only, wheels.race, wheels.own_game),
        *(libraries.rllib, libraries.torchrl, libraries.jax, libraries.rl_zoo),
        arm,
    )
}
CHECKS |= {version: wheels.other_python(version) for version in ("3.12", "3.13")}


def main(names: list[str]) -> int:
    if unknown := set(names) - set(CHECKS):
        sys.exit(f"no check is called {', '.join(unknown)}; they are {', '.join(CHECKS)}")
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        built = wheels.build_wheel(Path(scratch))
        for name in names or list(CHECKS)[1:]:
            folder, verdict, start = Path(scratch) / name, "ok", time.monotonic()
            try:
                CHECKS[name](folder, built)
            except Skipped as reason:
                verdict = f"skipped: {reason}"
            except (RuntimeError, AssertionError, Refusal, subprocess.CalledProcessError) as error:
                failures, verdict = failures + 1, f"FAILED: {error!s}"
            print(f"{name}, {time.monotonic() - start:.0f} s: {verdict}", flush=True)
            with contextlib.suppress(OSError):
                shutil.rmtree(folder)
    return failures


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
