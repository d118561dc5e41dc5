"""Where a figure was measured."""

import platform
import re
import subprocess
from pathlib import Path

from published import ROOT


def origin() -> dict[str, str]:
    return {"machine": _machine(), "commit": _commit()}


def _machine() -> str:
    described = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    name = re.search(r"model name\s*: (.*)", described)
    return name[1] if name else platform.processor() or platform.machine()


def _commit() -> str:
    command = "git", "rev-parse", "--short", "HEAD"
    found = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    return "unknown" if found.returncode else found.stdout.strip()
