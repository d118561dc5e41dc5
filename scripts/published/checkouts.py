"""Another commit's code, to be timed beside this checkout's."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

ROOT = Path(__file__).parents[2]


@contextlib.contextmanager
def checked_out(revision: str) -> Iterator[Path]:
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        raise click.BadParameter(f"git does not know {revision!r}")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        Path(folder, "configs").rename(Path(folder, "agents", "igroteka_configs"))
        yield Path(folder)


def environment_of(checkout: Path) -> dict[str, str]:
    """Of a process that imports that checkout's packages, and this one's scripts."""
    paths = checkout / "envs", checkout / "agents", ROOT / "scripts"
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
