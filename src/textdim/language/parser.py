"""Download spaCy's English pipeline, which is on conda-forge but not on PyPI."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from huggingface_hub import constants
lazy from rattler import Client, Gateway
lazy from rattler.package_streaming import download_and_extract

from textdim.errors import TextdimError

CHANNEL = "conda-forge"
MODEL = "en_core_web_sm"
VERSION = "3.8.0"
PACKAGE_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
TIMEOUT_SECONDS = 120


def fetch_spacy_model(cache_dir: Path | None = None) -> Path:
    """The folder of en_core_web_sm 3.8.0, downloaded into the cache unless it is there."""
    cache = cache_dir or Path(constants.HF_ASSETS_CACHE, "textdim")  # Beside the other models.
    folder = cache / f"{MODEL}-{VERSION}"
    if folder.is_dir():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{folder.name}.lock"):
            if not folder.is_dir():
                _install(folder)
    except Exception as error:  # rattler's errors share no base class.
        raise TextdimError(
            f"Could not fetch spaCy's {MODEL} {VERSION} from {CHANNEL} into {cache}: {error}\n"
            f"Try again with network access, or copy the model's folder to {folder}."
        ) from error
    return folder


def _install(folder: Path) -> None:
    """Unpack beside `folder` and rename, so that it is either whole or absent."""
    with TemporaryDirectory(dir=folder.parent) as scratch:
        # A thread of its own, since a notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            package = thread.submit(asyncio.run, _download(Path(scratch))).result()
        (package / "site-packages" / MODEL / folder.name).rename(folder)


async def _download(scratch: Path) -> Path:
    client = Client(timeout=TIMEOUT_SECONDS)
    found = await Gateway(cache_dir=scratch / "index", client=client).query(
        [CHANNEL], ["noarch"], [f"spacy-model-{MODEL} =={VERSION}"], recursive=False
    )
    expected = bytes.fromhex(PACKAGE_SHA256)
    urls = [record.url for records in found for record in records if record.sha256 == expected]
    if not urls:
        raise LookupError("the channel lists no build with the expected checksum")
    package = scratch / "package"
    # rattler accepts an expected checksum but does not enforce it.
    received, _ = await download_and_extract(client, urls[0], package)
    if received != expected:
        raise ValueError("the download does not match its checksum")
    return package
