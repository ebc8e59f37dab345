"""Download a file atomically, and record its revision and checksum."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
lazy import httpx2

from textdim.corpora.sources import HUB_URL
from textdim.errors import TextdimError
from textdim.file_state import files_under
lazy from textdim.corpora.transfer import (
    HTML_RESPONSE_MESSAGE,
    PartialFile,
    RemoteVersion,
    open_response,
)
lazy from textdim.http_retry import call_with_retries, format_http_error


def download(url: str, target: Path, sha256: str | None = None) -> dict[str, str | None]:
    """Return the file's URL, revision and checksum. An interrupted download is resumed."""
    partial = PartialFile(target)
    # Runs in different directories can share `compute.downloads`.
    with FileLock(f"{target}.lock"), _translate_http_errors(url):
        revision = call_with_retries(lambda: partial.fetch_remainder(url), partial.get_size)
        try:
            _reject_html(partial.path)
            checksum = verified_checksum(partial.path, sha256, url)
            partial.path.replace(target)
        finally:
            partial.delete()
    return {"url": url, "revision": revision, "sha256": checksum}


def download_size(url: str) -> int | None:
    """Checks that the file is served. None if the server does not say how large it is."""

    def request_size() -> int | None:
        with open_response(url) as response:
            return RemoteVersion.from_response(response).size

    with _translate_http_errors(url):
        return call_with_retries(request_size)


@contextmanager
def _translate_http_errors(url: str) -> Iterator[None]:
    try:
        yield
    # The Hub's client raises a ConnectionError in offline mode.
    except (httpx2.HTTPError, httpx2.InvalidURL, ConnectionError) as error:
        settings = ", HF_TOKEN and HF_ENDPOINT" if url.startswith(f"{HUB_URL}/") else ""
        # Not chained, since its message has the URL with the variables filled in.
        raise TextdimError(
            f"Could not download {url} ({format_http_error(error)}). Check the connection"
            f"{settings} and run again to resume, or get the file another way and give its `path` "
            "under `data` in the config."
        ) from None


def _reject_html(path: Path) -> None:
    """Kept as the data set, an error page would fail every later run too."""
    with path.open("rb") as file:
        if file.read(100).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise httpx2.DecodingError(HTML_RESPONSE_MESSAGE)


def verified_checksum(path: Path, expected: str | None, origin: object) -> str:
    """SHA-256 of a file, or of the files under a folder in the order of their names."""
    digest = hashlib.sha256()
    for part in filter(Path.is_file, files_under(path)):
        with part.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    if expected and digest.hexdigest() != expected.lower():
        raise TextdimError(
            f"{origin} has the checksum {digest.hexdigest()}, but `sha256` asks for {expected}."
        )
    return digest.hexdigest()
