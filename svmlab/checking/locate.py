"""Where the kit finds a lesson's files."""

from pathlib import Path

SUITE_FILE = "suite.json"


def shipped_course() -> Path:
    """The folder that holds the course as installed: the wheel's copy, or else the checkout."""
    beside_kit = Path(__file__).resolve().parents[2]
    packaged = beside_kit / "svmlab_course"
    return packaged if packaged.is_dir() else beside_kit
