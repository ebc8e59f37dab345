"""Data sets on the Hugging Face hub, named `hf://datasets/owner/name[@revision][/files]`."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import unquote

lazy import httpx2
lazy from huggingface_hub import HfApi, errors

from textdim.errors import TextdimError
from textdim.reading.files import READERS, extension
from textdim.reading.folders import TEXT_SUFFIXES
from textdim.reading.selection import DATASET_METADATA
lazy from textdim.http_retry import call_with_retries

_ADDRESS = re.compile(
    r"hf://datasets/(?P<repo>[^/@]+/[^/@]+)"
    r"(?:@(?P<revision>refs/(?:convert|pr)/[^/]+|[^/]+))?(?:/(?P<files>.*?))?/?"
)
_SHARD_NUMBER = re.compile(r"\d{4,}(?:-of-\d+)?(?:-[0-9a-f]{16})?(?=\.[a-zA-Z.]+$)")


def fetch_data_set(address: str) -> tuple[list[Path], dict[str, object]]:
    """The table's files in the hub's cache, and a record of their commit and names."""
    paths, record = _downloads(address)
    return list(map(Path, paths)), record


def check_data_set(address: str) -> int:
    """The bytes that are not cached yet."""
    return sum(
        file.file_size for file in _downloads(address, dry_run=True)[0] if file.will_download
    )


def _downloads(address: str, **options: Any) -> tuple[list[Any], dict[str, object]]:
    if not (parts := _ADDRESS.fullmatch(address)):
        raise TextdimError(f"{address} is not of the form hf://datasets/owner/name.")
    repo, revision, api = parts["repo"], parts["revision"] and unquote(parts["revision"]), HfApi()
    try:
        info = call_with_retries(lambda: api.dataset_info(repo, revision=revision, timeout=30))
        files = _chosen([file.rfilename for file in info.siblings or []], parts)
        paths = [
            api.hf_hub_download(repo, file, repo_type="dataset", revision=info.sha, **options)
            for file in files
        ]
    except errors.RevisionNotFoundError as error:
        raise TextdimError(f"{address}: the data set has no such revision.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise TextdimError(
            f"{address} is no data set that the hub shows you. Check the spelling. If it is gated "
            "or private, accept its terms, then run `hf auth login` or set HF_TOKEN."
        ) from error
    except (OSError, httpx2.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise TextdimError(
            f"Could not download {address} ({cause}). Check the connection, or get its file "
            "another way and give that path."
        ) from error
    return paths, {"path": address, "revision": info.sha, "files": files}


def _chosen(names: list[str], parts: re.Match[str]) -> list[str]:
    """Splits and subsets are never mixed unless a pattern asks for it."""
    tables = sorted(
        name
        for name in names
        if extension(Path(name)) in READERS.keys() - TEXT_SUFFIXES
        and not DATASET_METADATA.fullmatch(Path(name).name)
    )
    pattern = parts["files"] or ""
    if matching := [name for name in tables if name == pattern or fnmatchcase(name, pattern)]:
        return matching
    inside = [name for name in tables if not pattern or name.startswith(f"{pattern}/")]
    choices = list(dict.fromkeys(_SHARD_NUMBER.sub("*", name) for name in inside or tables))
    if inside and len(choices) == 1:
        return inside
    if not choices:
        raise TextdimError(f"{parts[0]} has no Parquet, CSV, TSV, JSON or xlsx files.")
    root = parts[0][: parts.end("revision" if parts["revision"] else "repo")]
    listed = "".join(f"\n  {root}/{choice}" for choice in choices[:20])
    raise TextdimError(f"{parts[0]} does not name one table. Give a path such as:{listed}")
