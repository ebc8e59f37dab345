"""Resumable HTTP transfers. URLs on the Hugging Face Hub go through the Hub's client."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from http import HTTPStatus
from os.path import expandvars
from pathlib import Path

import httpx2
from huggingface_hub import constants, get_session
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from textdim.corpora.sources import HUB_URL
from textdim.progress import progress_bar

HTML_RESPONSE_MESSAGE = "the server sent a web page, not the file"
_TIMEOUT = httpx2.Timeout(30, connect=8)


@dataclass(frozen=True)
class RemoteVersion:
    """Identifies a file's contents, so that a transfer never joins bytes of two versions."""

    validator: str | None
    """The ETag, or else the Last-Modified header."""
    size: int | None

    @classmethod
    def from_response(cls, response: httpx2.Response) -> RemoteVersion:
        headers = response.headers
        is_partial = response.status_code == HTTPStatus.PARTIAL_CONTENT
        size = headers.get("content-range" if is_partial else "content-length", "").split("/")[-1]
        is_compressed = headers.get("content-encoding", "identity") != "identity"
        return cls(
            headers.get("etag") or headers.get("last-modified"),
            int(size) if size.isdecimal() and not is_compressed else None,
        )


class PartialFile:
    """An incomplete download and its version. Both stay on disk after an interruption."""

    def __init__(self, target: Path) -> None:
        self.path = target.with_name(f"{target.name}.partial")
        self.version_path = target.with_name(f"{target.name}.partial.json")

    def get_size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self.version_path.unlink(missing_ok=True)

    def fetch_remainder(self, url: str) -> str | None:
        """Complete the file from `url`. Return the Hub's commit, or else the ETag."""
        version = self._read_version()
        if version and 0 < (offset := self.get_size()) < (version.size or 0):
            with open_response(url, offset) as response:
                if response.status_code == HTTPStatus.OK:  # The server ignored the Range header.
                    return self._write_body(response, 0)
                content_range = response.headers.get("content-range", "")
                is_same_version = RemoteVersion.from_response(response) == version
                if is_same_version and content_range.startswith(f"bytes {offset}-"):
                    return self._write_body(response, offset)
        with open_response(url) as response:
            return self._write_body(response, 0)

    def _read_version(self) -> RemoteVersion | None:
        with suppress(FileNotFoundError, ValueError):
            return RemoteVersion(**json.loads(self.version_path.read_bytes()))
        return None

    def _write_body(self, response: httpx2.Response, offset: int) -> str | None:
        version = RemoteVersion.from_response(response)
        with (
            self.path.open("ab" if offset else "wb") as file,
            progress_bar(total=version.size, initial=offset, unit="B", unit_scale=True) as bar,
        ):
            self.version_path.write_text(json.dumps(asdict(version)))
            for chunk in response.iter_bytes():
                bar.update(file.write(chunk))
        if version.size and self.get_size() < version.size:  # A server may shorten a range.
            raise httpx2.ReadError(f"received {self.get_size():,} of {version.size:,} bytes")
        # The Hub names the commit in the redirect that leads to the file.
        commits = (step.headers.get("x-repo-commit") for step in [*response.history, response])
        revision: str | None = next(filter(None, commits), response.headers.get("etag"))
        return revision


@contextmanager
def open_response(url: str, offset: int = 0) -> Iterator[httpx2.Response]:
    """Stream `url` from byte `offset`. Raise for any HTTP error except an unsatisfiable range."""
    url = expandvars(url)
    headers = {"Accept-Encoding": "identity"}  # Offsets must count the stored bytes.
    if offset:
        headers["Range"] = f"bytes={offset}-"
    with ExitStack() as stack:
        if url.startswith(f"{HUB_URL}/"):
            client, url = get_session(), constants.ENDPOINT + url.removeprefix(HUB_URL)
            headers |= build_hf_headers()
        else:
            client = stack.enter_context(httpx2.Client())
        response = stack.enter_context(
            client.stream("GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT)
        )
        if not (offset and response.status_code == HTTPStatus.RANGE_NOT_SATISFIABLE):
            response.raise_for_status()
            if response.headers.get("content-type", "").startswith("text/html"):
                raise httpx2.DecodingError(HTML_RESPONSE_MESSAGE)
        yield response
