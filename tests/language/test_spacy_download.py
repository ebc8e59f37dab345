"""Fetching the spaCy model, from a local stand-in for the conda channel."""

import asyncio
import hashlib
import json
import tarfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from textdim.errors import TextdimError
from textdim.language import parser
from textdim.language.parser import fetch_spacy_model

PACKAGE = "spacy-model-en_core_web_sm"


def write_package(archive, content):
    meta = archive.with_name("meta.json")
    meta.write_text(content)
    with tarfile.open(archive, "w:bz2") as tar:
        tar.add(meta, "site-packages/en_core_web_sm/en_core_web_sm-3.8.0/meta.json")
    return hashlib.sha256(archive.read_bytes()).hexdigest()


@pytest.fixture
def channel(tmp_path, monkeypatch):
    archive = tmp_path / "channel" / "noarch" / f"{PACKAGE}-3.8.0-0.tar.bz2"
    archive.parent.mkdir(parents=True)
    sha256 = write_package(archive, "genuine")
    record = {"name": PACKAGE, "version": "3.8.0", "build": "0", "build_number": 0}
    index = {"packages": {archive.name: record | {"sha256": sha256, "subdir": "noarch"}}}
    archive.with_name("repodata.json").write_text(json.dumps(index))
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(parser, "CHANNEL", f"http://127.0.0.1:{server.server_port}/channel")
        monkeypatch.setattr(parser, "PACKAGE_SHA256", sha256)
        yield SimpleNamespace(archive=archive, requests=requests, cache=tmp_path / "cache")
        server.shutdown()


def test_concurrent_calls_download_once(channel):
    with ThreadPoolExecutor(4) as threads:
        [folder] = set(threads.map(fetch_spacy_model, [channel.cache] * 4))
    assert (folder / "meta.json").read_text() == "genuine"
    assert sum(path.endswith(".tar.bz2") for path in channel.requests) == 1


def test_a_cached_model_needs_no_network(channel):
    folder = fetch_spacy_model(channel.cache)
    channel.requests.clear()
    assert fetch_spacy_model(channel.cache) == folder
    assert channel.requests == []


def test_it_works_inside_a_running_event_loop(channel):
    async def notebook_cell():
        return fetch_spacy_model(channel.cache)

    assert (asyncio.run(notebook_cell()) / "meta.json").is_file()


def test_an_altered_download_is_refused_and_leaves_nothing(channel):
    write_package(channel.archive, "altered")
    with pytest.raises(TextdimError, match="does not match its checksum"):
        fetch_spacy_model(channel.cache)
    assert [path for path in channel.cache.iterdir() if path.is_dir()] == []


def test_another_build_is_refused(channel, monkeypatch):
    monkeypatch.setattr(parser, "PACKAGE_SHA256", "00" * 32)
    with pytest.raises(TextdimError, match="no build with the expected checksum"):
        fetch_spacy_model(channel.cache)


def test_an_unavailable_channel_is_explained(channel):
    channel.archive.with_name("repodata.json").unlink()
    with pytest.raises(TextdimError, match="Try again with network access"):
        fetch_spacy_model(channel.cache)
