"""Every test replaces the manifest with one whose only URL is a loopback server."""

import gzip
import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat
from types import SimpleNamespace

import pytest

from swlib import datasets, downloads

FILES = {"path": b"# A path\r\n10\t20\r\n20\t30\r\n", "triangle": b"0 1\n1 2\n2 0\n"}
# Two images of 1 x 3 pixels, in MNIST's format.
IMAGES = bytes([0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 3, 1, 2, 3, 4, 5, 255])
FAULT_MESSAGES = {
    "corrupt": "checksum mismatch",
    "truncated": "interrupted",
    "disconnect": "interrupted",
    "404": "HTTP 404 Not Found",
    "503": "HTTP 503 Service Unavailable",
    "timeout": "timeout after 1 s",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.strip("/").removesuffix(".txt")
        self.server.requested_names.append(name)
        content = self.server.files[name]
        fault = next(self.server.faults.get(name, iter([])), None)  # one per request
        if fault == "timeout":
            self.server.shutdown_event.wait()
        elif fault in ("404", "503"):
            self.send_error(int(fault))
        elif fault != "disconnect":
            self.send_response(200)
            if fault != "no length":
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(
                {"corrupt": content[::-1], "truncated": content[:5]}.get(fault, content)
            )

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested_names, server.faults, server.shutdown_event = [], {}, threading.Event()
        server.files = dict(FILES)
        (tmp_path / "manifest.toml").write_text(
            "".join(
                f"[{name}]\nnodes = 3\ndirected = false\n"
                f'download = "http://127.0.0.1:{server.server_port}/"\n'
                f'files = {{ "{name}.txt" = "{hashlib.sha256(content).hexdigest()}" }}\n'
                for name, content in FILES.items()
            )
        )
        monkeypatch.setattr(datasets, "DATA_DIRECTORY", tmp_path)
        monkeypatch.setattr(sys, "argv", ["downloads"])
        monkeypatch.setenv("SWLIB_DATA", str(tmp_path / "new directory" / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown_event.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def retry_delays(monkeypatch):
    """Record the seconds that pooch would sleep before each retry."""
    delays = []
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=delays.append))
    return delays


@pytest.fixture
def images_path(server, tmp_path):
    """Return the local path of a file that the server sends gzipped."""
    server.files["pixels.gz"] = gzip.compress(IMAGES)
    (tmp_path / "manifest.toml").write_text(
        f'[images]\ndownload = "http://127.0.0.1:{server.server_port}/"\ngzip = true\n'
        f'files."images/pixels" = "{hashlib.sha256(IMAGES).hexdigest()}"\n'
        'idx.train_images = "images/pixels"\n'
    )
    return datasets.download_folder() / "images/pixels"


def read_downloaded_files():
    return {path.stem: path.read_bytes() for path in datasets.download_folder().iterdir()}


def test_loading_never_downloads(server):
    with pytest.raises(FileNotFoundError, match="make data"):
        datasets.network("path")
    assert datasets.fetched() == server.requested_names == []


def test_files_download_with_a_progress_bar_and_load(server, capsys):
    server.faults["triangle"] = repeat("no length")
    downloads.main()
    assert read_downloaded_files() == FILES
    assert datasets.fetched() == ["path", "triangle"]
    assert datasets.network("path").edges.tolist() == [[0, 1], [1, 2]]
    output = capsys.readouterr()
    assert "path.txt:" in output.err
    assert "%|" in output.err
    assert f"Verified in {datasets.download_folder()}: path, triangle" in output.out


def test_valid_files_are_not_downloaded_again(server):
    downloads.main()
    directory = datasets.download_folder()
    before = [path.stat() for path in [directory, *directory.iterdir()]]
    downloads.main()
    after = [path.stat() for path in [directory, *directory.iterdir()]]
    assert [status.st_ctime_ns for status in after] == [status.st_ctime_ns for status in before]
    assert server.requested_names == ["path", "triangle"]


def test_corrupt_file_is_replaced():
    downloads.main()
    (datasets.download_folder() / "path.txt").write_text("0 1\n")
    assert datasets.fetched() == ["triangle"]
    downloads.main()
    assert read_downloaded_files() == FILES


@pytest.mark.parametrize(("fault", "message"), FAULT_MESSAGES.items())
def test_persistent_failure_is_reported_after_bounded_retries_and_other_files_download(
    fault, message, server, monkeypatch
):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 1)
    server.faults["path"] = repeat(fault)
    with pytest.raises(SystemExit, match=rf"path.txt\n.*{message}.*3 attempts"):
        downloads.main()
    assert server.requested_names == ["path"] * 3 + ["triangle"]
    assert read_downloaded_files() == {"triangle": FILES["triangle"]}
    server.faults.clear()
    downloads.main()
    assert read_downloaded_files() == FILES


@pytest.mark.parametrize("failure_count", [1, 2])
@pytest.mark.parametrize("fault", FAULT_MESSAGES)
def test_transient_failure_is_retried(fault, failure_count, server, retry_delays, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 1)
    server.faults["path"] = repeat(fault, failure_count)
    downloads.main()
    assert read_downloaded_files() == FILES
    assert server.requested_names == ["path"] * (failure_count + 1) + ["triangle"]
    assert retry_delays == [1, 2][:failure_count]


def test_gzipped_download_is_decompressed_and_loads(images_path):
    downloads.main()
    assert list(images_path.parent.iterdir()) == [images_path]
    assert datasets.arrays("images")["train_images"].tolist() == [[1, 2, 3], [4, 5, 255]]


def test_file_with_another_compression_level_is_accepted(images_path, server):
    images_path.parent.mkdir(parents=True)
    images_path.with_suffix(".gz").write_bytes(gzip.compress(IMAGES, compresslevel=0))
    downloads.main()
    assert server.requested_names == []
    assert datasets.arrays("images")["train_images"].shape == (2, 3)


CORRUPT_ARCHIVES = {
    "not gzip": b"<html>",
    "truncated": gzip.compress(IMAGES)[:20],
    "invalid deflate stream": gzip.compress(IMAGES)[:10] + bytes([255] * 20),
    "other content": gzip.compress(IMAGES[::-1]),
}


@pytest.mark.parametrize("kind", CORRUPT_ARCHIVES)
def test_corrupt_archive_is_never_stored_or_loaded(kind, images_path, server):
    server.files["pixels.gz"] = CORRUPT_ARCHIVES[kind]
    with pytest.raises(SystemExit, match="checksum mismatch"):
        downloads.main()
    assert list(images_path.parent.iterdir()) == []
    images_path.with_suffix(".gz").write_bytes(CORRUPT_ARCHIVES[kind])
    with pytest.raises(OSError, match=r"pixels.gz is corrupt"):
        datasets.arrays("images")
    server.files["pixels.gz"] = gzip.compress(IMAGES)
    downloads.main()
    assert datasets.fetched() == ["images"]


def test_only_the_named_sets_are_fetched(server, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["downloads", "triangle"])
    downloads.main()
    monkeypatch.setattr(sys, "argv", ["downloads", "path", "square"])
    with pytest.raises(SystemExit):
        downloads.main()
    assert "cannot fetch square; choose from path, triangle" in capsys.readouterr().err
    assert server.requested_names == ["triangle"]


def test_unwritable_directory_is_reported_without_retry(tmp_path, monkeypatch, retry_delays):
    monkeypatch.setenv("SWLIB_DATA", str(tmp_path / "manifest.toml"))
    with pytest.raises(SystemExit, match=r"cannot write.*SWLIB_DATA"):
        downloads.main()
    assert retry_delays == []
    assert datasets.fetched() == []


def test_directory_at_the_file_path_is_reported():
    (datasets.download_folder() / "path.txt").mkdir(parents=True)
    with pytest.raises(SystemExit, match=r"path.txt is a directory"):
        downloads.main()


@pytest.mark.slow
def test_the_command_fails_with_one_message_and_no_traceback(server, tmp_path):
    server.faults.update(path=repeat("corrupt"), triangle=repeat("truncated"))
    script = (
        "import pathlib, runpy, sys, swlib.datasets;"
        "swlib.datasets.DATA_DIRECTORY = pathlib.Path(sys.argv.pop());"
        "runpy.run_module('swlib.downloads', run_name='__main__')"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 1
    assert result.stderr.count("Could not download") == 1
    assert result.stderr.endswith("The book builds without them.\n")
    assert "Traceback" not in result.stderr
    assert read_downloaded_files() == {}
