"""What the scripts beside this folder share. They measure into results/, and publish from it."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
RESULTS = ROOT / "results"
