"""Marks that skip a test where the system cannot do what the test needs, and say what that is."""

import multiprocessing
import os
import signal
import tempfile
from pathlib import Path

import pytest


def needs(able, what):
    return pytest.mark.skipif(not able, reason=f"this system has no {what}")


def needs_signal(name):
    return needs(hasattr(signal, name), name)


def _can_link():
    """Windows lets only some users."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to("nothing")
        except OSError:
            return False
    return True


needs_fork = needs("fork" in multiprocessing.get_all_start_methods(), "fork")
needs_proc = needs(Path("/proc/self/statm").exists(), "/proc that describes its processes")
needs_sent_signals = needs(hasattr(os, "killpg"), "signals between processes")
needs_symlinks = needs(_can_link(), "symbolic links for this user")
