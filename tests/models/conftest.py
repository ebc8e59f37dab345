import hashlib
import json
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import huggingface_hub
import pytest
from huggingface_hub import constants
from loopback import serving


@pytest.fixture
def fake_hub(tmp_path, monkeypatch):
    """Serve each directory in `repositories` as a model repository at the commit `commit`."""
    hub = SimpleNamespace(repositories={}, commit="c" * 40)

    def respond(address):
        parts = unquote(urlsplit(address).path).removeprefix("/api/models").strip("/").split("/")
        if (directory := hub.repositories.get("/".join(parts[:2]))) is None:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        files = {path.name: path.read_bytes() for path in directory.iterdir()}
        digests = {name: hashlib.sha1(content).hexdigest() for name, content in files.items()}
        if parts[2] != "resolve":
            entries = [
                {"type": "file", "path": name, "size": len(content), "oid": digests[name]}
                for name, content in files.items()
            ]
            return 200, {}, json.dumps(entries).encode()
        headers = {"X-Repo-Commit": hub.commit if parts[3] == "main" else parts[3]}
        if parts[4] not in files:
            return 404, headers | {"X-Error-Code": "EntryNotFound"}, b""
        return 200, headers | {"ETag": digests[parts[4]]}, files[parts[4]]

    with serving(respond) as url:
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(huggingface_hub.utils._cache_assets, "HF_ASSETS_CACHE", tmp_path)
        yield hub
