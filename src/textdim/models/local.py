"""Telling a local model folder from a hub id, and one state of that folder from another."""

import hashlib
import json
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from textdim.errors import TextdimError
from textdim.file_state import file_state

ADAPTER_CONFIG = "adapter_config.json"
WEIGHT_PATTERNS = ("model*.safetensors", "pytorch_model*.bin")


def local_folder(model_id: str) -> Path | None:
    folder = Path(model_id).expanduser()
    if folder.is_dir():
        return folder
    if model_id.startswith(("/", ".", "~")) or model_id.count("/") > 1:
        raise TextdimError(f"The model folder {model_id} does not exist.")
    return None


def folder_state(folder: Path) -> str:
    return file_state(_files(folder))


def folder_fingerprint(folder: Path) -> str:
    """A digest of the contents, the same wherever the folder is copied."""
    digest = hashlib.sha256()
    for path in _files(folder):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def select_weight_files(file_names: Iterable[str]) -> list[str]:
    """Return the files that transformers loads: safetensors first, and one file before shards."""
    file_names = sorted(file_names)
    for pattern in WEIGHT_PATTERNS:
        if (unsharded := pattern.replace("*", "")) in file_names:
            return [unsharded]
        if shards := [name for name in file_names if fnmatch(name, pattern)]:
            return shards
    return []


def list_weight_files(directory: Path) -> list[Path]:
    names = select_weight_files(path.name for path in list_model_files(directory))
    return [directory / name for name in names]


def list_model_files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.iterdir() if path.is_file() and path.name[0] != ".")


def read_config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise TextdimError(f"Cannot read {path} as a JSON object: {error}") from error


def read_base_model_id(directory: Path) -> str | None:
    """Return the base model's id if `directory` has a PEFT adapter and no base weights."""
    path = directory / ADAPTER_CONFIG
    if not path.is_file() or list_weight_files(directory):
        return None
    if base_id := read_config(path).get("base_model_name_or_path"):
        return str(base_id)
    raise TextdimError(f"{path} has no `base_model_name_or_path`. Set it to the base model's id.")


def _files(folder: Path) -> list[Path]:
    """List the files in `folder` and, for an adapter, those of its local base model."""
    files = list_model_files(folder)
    if (base_id := read_base_model_id(folder)) and (base := Path(base_id).expanduser()).is_dir():
        files += list_model_files(base)
    return files
