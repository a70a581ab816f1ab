"""Download the optional data sets into the directory SWLIB_DATA, or the user's cache."""

import argparse
import sys
from pathlib import Path
from typing import Any

import pooch
from tqdm import tqdm
lazy import requests

from swlib.datasets import download_folder, intact, manifest, unpacked

TIMEOUT_SECONDS = 20  # for connecting, and for each read
# pooch retries HTTP errors, connection errors and checksum mismatches, after 1 s, 2 s, ...
MAX_RETRIES = 2


def _download_file(url: str, checksum: str, path: Path, is_gzipped: bool) -> None:
    """Download and decompress `url`, and move it to `path` only if it matches `checksum`."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a directory")

    def download_once(url: str, temporary_path: Any, fetcher: Any, **_: Any) -> None:
        # pooch does not close its own progress bar on failure. It overwrites this one's total.
        with tqdm(desc=path.name, total=1, unit="B", unit_scale=True, leave=False) as progress_bar:
            downloader = pooch.HTTPDownloader(progressbar=progress_bar, timeout=TIMEOUT_SECONDS)
            downloader(url, temporary_path, fetcher)
        if is_gzipped:
            Path(temporary_path).write_bytes(unpacked(Path(temporary_path)))

    fetcher = pooch.Pooch(
        path.parent,
        base_url="",
        registry={path.name: checksum},
        urls={path.name: url},
        retry_if_failed=MAX_RETRIES,
    )
    fetcher.fetch(path.name, downloader=download_once)
    path.chmod(0o644)  # pooch leaves mode 0o600, but several users may share the directory


def _describe_error(error: OSError | ValueError) -> str:
    """Return the cause of a failed download, without the nested detail that requests adds."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        cause = f"HTTP {error.response.status_code} {error.response.reason}"
    elif isinstance(error, requests.Timeout):
        cause = f"timeout after {TIMEOUT_SECONDS} s"
    elif isinstance(error, requests.RequestException):
        cause = f"connection failed or was interrupted ({type(error).__name__})"
    elif isinstance(error, OSError):
        return f"cannot write the file ({error}); set SWLIB_DATA to a writable directory"
    else:
        cause = "checksum mismatch, file discarded"
    return f"{cause}, on the last of {1 + MAX_RETRIES} attempts"


def main() -> None:
    """Download every missing or corrupt file, then exit with one message if any failed."""
    parser = argparse.ArgumentParser(prog="python -m swlib.downloads", description=__doc__)
    parser.add_argument("names", nargs="*", help="the data sets to fetch; by default all")
    names = parser.parse_args().names
    pooch.get_logger().setLevel("WARNING")
    directory = download_folder()
    entries = {name: entry for name, entry in manifest().items() if "download" in entry}
    if unknown := [name for name in names if name not in entries]:
        parser.error(f"cannot fetch {', '.join(unknown)}; choose from {', '.join(entries)}")
    entries = {name: entries[name] for name in names or entries}
    failures = []
    for entry in entries.values():
        is_gzipped = entry.get("gzip", False)
        for file, checksum in entry["files"].items():
            url = entry["download"] + Path(file).name + ".gz" * is_gzipped
            try:
                if not intact(entry, file):
                    _download_file(url, checksum, directory / file, is_gzipped)
            except (OSError, ValueError) as error:
                failures.append(f"  {url}\n    {_describe_error(error)}")
    if failures:
        advice = f"Try again, or copy the files into {directory}. The book builds without them."
        sys.exit("\n".join(["Could not download:", *failures, advice]))
    print(f"Verified in {directory}: {', '.join(entries)}.")


if __name__ == "__main__":
    main()
