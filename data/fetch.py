"""Fetch pinned public packages with their ordinary clients, once for each work directory."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def fetch_pypi(work_directory: Path, name: str, version: str, *, sdist: bool = False) -> Path:
    """Return the directory of the extracted wheel, or source distribution if `sdist`."""
    format_flag = "--no-binary" if sdist else "--only-binary"
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", format_flag, name]
    return _download_and_extract(
        work_directory / f"{name}-{version}", [*command, f"{name}=={version}"]
    )


def fetch_npm(work_directory: Path, name: str, version: str) -> Path:
    """Return the root of the extracted package."""
    command = ["npm", "pack", "--loglevel=error", f"{name}@{version}"]
    return _download_and_extract(work_directory / f"{name}-{version}", command) / "package"


def fetch_debian(work_directory: Path, name: str, version: str) -> Path:
    """Return the root of the extracted package, which is not installed."""
    return _download_and_extract(
        work_directory / f"{name}-{version}", ["apt-get", "download", f"{name}={version}"]
    )


def fetch_conda_forge(work_directory: Path, name: str, version: str) -> Path:
    """Return the prefix of an environment in which the package is installed."""
    prefix = work_directory / f"{name}-{version}"
    if not any(prefix.glob(f"conda-meta/{name}-{version}-*.json")):
        command = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*command, *channel, f"{name}=={version}"], check=True)
    return prefix


def _download_and_extract(directory: Path, download_command: list[str]) -> Path:
    if not directory.exists():
        # Staged, so that an interrupted run leaves no partial `directory`.
        with TemporaryDirectory(dir=directory.parent) as staging_directory:
            subprocess.run(download_command, cwd=staging_directory, check=True)
            (archive,) = Path(staging_directory).iterdir()
            content = Path(staging_directory, "content")
            if archive.suffix == ".whl":
                shutil.unpack_archive(archive, content, "zip")
            elif archive.suffix == ".deb":
                subprocess.run(["dpkg-deb", "--extract", archive, content], check=True)
            else:
                shutil.unpack_archive(archive, content, filter="data")
            content.rename(directory)
    return directory
