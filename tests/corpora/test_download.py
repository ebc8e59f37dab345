import hashlib
import json
import random
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from loopback import serving

from textdim import TextdimError, http_retry
from textdim.config.data import Corpus
from textdim.corpora.download import download, download_size
from textdim.corpora.sources import URLS
from textdim.pipeline.plan import download_name
from textdim.reading.hub import fetch_data_set

BODY = random.Random(0).randbytes(80_000)
SHA256 = hashlib.sha256(BODY).hexdigest()
NOW = 1_800_000_000


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    """The seconds of each retry's delay, which is recorded and skipped."""
    seconds = []
    monkeypatch.setattr(http_retry, "time", SimpleNamespace(sleep=seconds.append, time=lambda: NOW))
    return seconds


def use_hub_endpoint(monkeypatch, url):
    """The client derives both constants from HF_ENDPOINT when it is imported."""
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", url)


class RangeServer:
    """Serves ranges of `body`, and closes the connection after `max_bytes` of a response."""

    def __init__(self, max_bytes, headers):
        self.body, self.max_bytes, self.headers = BODY, max_bytes, headers
        self.request_headers, self.offsets = [], []
        self.max_response_count = 100

    def respond(self, _):
        if len(self.offsets) >= self.max_response_count:
            return 503, {}, b""
        offset = int(self.request_headers[-1].get("Range", "0").strip("bytes=-"))
        self.offsets.append(offset)
        size = len(self.body)
        if offset >= size:
            return 416, {"Content-Range": f"bytes */{size}"}, b""
        headers = self.headers | {"Content-Length": size - offset}
        if offset:
            headers["Content-Range"] = f"bytes {offset}-{size - 1}/{size}"
        return 206 if offset else 200, headers, self.body[offset : offset + self.max_bytes]

    def interrupt_download(self, url, target):
        """Leave `max_bytes` of the file on disk, and serve complete responses from then on."""
        self.max_response_count = 1
        with pytest.raises(TextdimError, match=r"503.*run again to resume"):
            download(url, target)
        assert not target.exists()
        self.max_response_count, self.max_bytes = 100, len(BODY)


def test_the_hubs_commit_and_the_checksum_are_recorded(tmp_path):
    def hub(path):
        moved = 302, {"Location": "/cdn", "X-Repo-Commit": "abc123"}, b""
        return (200, {"ETag": "other"}, BODY) if path == "/cdn" else moved

    with serving(hub) as url:
        record = download(f"{url}/file", tmp_path / "file", SHA256)
    assert record == {"url": f"{url}/file", "revision": "abc123", "sha256": SHA256}
    assert (tmp_path / "file").read_bytes() == BODY


def test_server_errors_and_broken_transfers_are_retried(tmp_path):
    answers = [(503, {}, b""), (200, {"Content-Length": len(BODY)}, BODY[:99]), (200, {}, BODY)]
    with serving(lambda _: answers.pop(0)) as url:
        assert download(url, tmp_path / "file")["sha256"] == SHA256
    assert not answers


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((404, {}, b""), "404"),
        ((200, {"Content-Type": "text/html"}, b"<p>Log in"), "a web page"),
        ((200, {}, b"other bytes"), "has the checksum"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_no_file(tmp_path, answer, message):
    with serving(lambda _: answer) as url, pytest.raises(TextdimError, match=message):
        download(url, tmp_path / "file", SHA256)
    assert {path.name for path in tmp_path.iterdir()} <= {"file.lock"}


@pytest.mark.parametrize(
    ("status", "headers", "expected_delay"),
    [
        (429, {"Retry-After": "120"}, 120),
        (503, {"Retry-After": "45"}, 45),
        (429, {"Retry-After": formatdate(NOW + 90, usegmt=True)}, 90),
        (429, {"RateLimit": '"resolvers";r=0;t=55'}, 55),
        (429, {"Retry-After": "soon"}, 1),
    ],
)
def test_retry_waits_for_the_servers_delay(tmp_path, delays, status, headers, expected_delay):
    responses = [(status, headers, b""), (200, {}, BODY)] * 2
    with serving(lambda _: responses.pop(0)) as url:
        assert download(url, tmp_path / "file")["sha256"] == SHA256
        assert download_size(url) == len(BODY)
    assert delays == [expected_delay] * 2


@pytest.mark.parametrize(
    ("headers", "message", "expected_delays"),
    [({}, "429", [1, 2, 4, 8, 16, 32, 64]), ({"Retry-After": "86400"}, "in 86,400 s", [])],
)
def test_persistent_rate_limit_raises(tmp_path, delays, headers, message, expected_delays):
    with serving(lambda _: (429, headers, b"")) as url, pytest.raises(TextdimError, match=message):
        download(url, tmp_path / "file")
    assert delays == expected_delays


@pytest.mark.parametrize("headers", [{"ETag": '"a"'}, {"Last-Modified": time.ctime(0)}, {}])
def test_each_interruption_resumes_at_the_last_byte(tmp_path, headers):
    server = RangeServer(10_000, headers)
    with serving(server.respond, server.request_headers) as url:
        download(url, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == BODY
    assert server.offsets == list(range(0, 80_000, 10_000))
    assert not list(tmp_path.glob("*.partial*"))


def test_download_resumes_in_a_later_call(tmp_path):
    server = RangeServer(30_000, {"ETag": '"a"'})
    with serving(server.respond, server.request_headers) as url:
        server.interrupt_download(url, tmp_path / "file")
        assert download(url, tmp_path / "file")["sha256"] == SHA256
    assert server.offsets == [0, 30_000]


@pytest.mark.parametrize(
    ("body", "etag"),
    [(BODY[::-1], '"b"'), (BODY[:40_000][::-1], '"a"'), (b"short", '"b"')],
    ids=["same size", "same etag", "shorter than the offset"],
)
def test_download_restarts_if_the_remote_file_changed(tmp_path, body, etag):
    server = RangeServer(30_000, {"ETag": '"a"'})
    with serving(server.respond, server.request_headers) as url:
        server.interrupt_download(url, tmp_path / "file")
        server.body, server.headers = body, {"ETag": etag}
        download(url, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == body


def test_retries_end_if_no_attempt_makes_progress(tmp_path, delays):
    with (
        serving(lambda _: (200, {"Content-Length": len(BODY)}, BODY[:99])) as url,
        pytest.raises(TextdimError, match="give its `path`"),
    ):
        download(url, tmp_path / "file")
    assert delays == [1, 2, 4]
    assert not (tmp_path / "file").exists()


def test_coling_uses_the_hub_endpoint_and_only_the_hub_gets_the_token(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    cdn, hub_headers, hub_paths, hub_tokens = RangeServer(50_000, {"ETag": '"a"'}), [], [], []

    def redirect_to_cdn(path):
        if not path.startswith("/datasets"):  # The client also requests its own settings.
            return 404, {}, b""
        hub_paths.append(path)
        hub_tokens.append(hub_headers[-1]["Authorization"])
        return 302, {"Location": cdn_url, "X-Repo-Commit": "abc123"}, b""

    with (
        serving(cdn.respond, cdn.request_headers) as cdn_url,
        serving(redirect_to_cdn, hub_headers) as hub_url,
    ):
        use_hub_endpoint(monkeypatch, hub_url)
        record = download(URLS["coling"], tmp_path / "coling")
        assert cdn.offsets == [0, 50_000]
        download(cdn_url, tmp_path / "mirror")
    assert record == {"url": URLS["coling"], "revision": "abc123", "sha256": SHA256}
    assert set(hub_paths) == {URLS["coling"].removeprefix("https://huggingface.co")}
    assert set(hub_tokens) == {"Bearer hf_test"}
    assert {headers["Authorization"] for headers in cdn.request_headers} == {None}


def test_coling_keeps_its_download_path():
    """Another path would download the file again for existing runs."""
    assert download_name(Corpus()) == "coling-591e8fe514c9/dev-00000-of-00001.parquet"


def test_hub_data_set_listing_obeys_retry_after(tmp_path, monkeypatch, delays):
    listing = {"id": "a/b", "sha": "c" * 40, "siblings": [{"rfilename": "data.csv"}]}
    listings = [(429, {"Retry-After": "30"}, b""), (200, {}, json.dumps(listing).encode())]
    file = 200, {"X-Repo-Commit": "c" * 40, "ETag": "abc"}, BODY
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with serving(lambda path: listings.pop(0) if "/api/datasets" in path else file) as url:
        use_hub_endpoint(monkeypatch, url)
        (path,), _ = fetch_data_set("hf://datasets/a/b")
    assert (path.read_bytes(), delays) == (BODY, [30])
