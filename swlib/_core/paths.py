"""Locations of the package's source and bundled data."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent.parent
# A wheel has the small networks inside the package; a clone has all the data beside it.
_WHEEL_DATA = PACKAGE_DIRECTORY / "data"
DATA_DIRECTORY = _WHEEL_DATA if _WHEEL_DATA.is_dir() else PACKAGE_DIRECTORY.parent / "data"
