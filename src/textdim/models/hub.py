"""Pin a model to a commit or a fingerprint, and find its files."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import (
    errors,
    hf_hub_download,
    list_repo_files,
    parse_local_safetensors_file_metadata,
    parse_safetensors_file_metadata,
    snapshot_download,
)

from textdim.errors import TextdimError
from textdim.models.adapters import link_adapter_to_base, require_peft
from textdim.models.local import (
    ADAPTER_CONFIG,
    WEIGHT_PATTERNS,
    folder_fingerprint,
    folder_state,
    list_weight_files,
    local_folder,
    read_base_model_id,
    read_config,
    select_weight_files,
)
from textdim.models.size import ModelSize, count_parameters, estimate_parameter_count

_SMALL_FILES = [
    *("*.json", "*.txt", "*.model", "*.spm", "*.jinja", "*.tiktoken", "*.codes", "*.py"),
    "adapter_model.*",
]
_UNSERVED = (
    errors.LocalEntryNotFoundError,
    errors.HfHubHTTPError,
    errors.DryRunError,
    errors.OfflineModeIsEnabled,
    httpx2.TransportError,
)


@dataclass(frozen=True)
class PinnedModel:
    id: str
    version: str
    """The hub's commit, or the fingerprint of a local directory.

    An adapter without base weights has `<adapter version>+<base model version>`.
    """
    state: str | None = None
    """Sizes and times of a local directory's files when it was pinned."""


def pin_model(model_id: str, revision: str | None = None) -> PinnedModel:
    """Check access and fix the version, without downloading weights."""
    model, adapter_directory = _pin_files(model_id, revision)
    if not adapter_directory:
        return model
    base_id = str(read_base_model_id(adapter_directory))
    base_revision = read_config(adapter_directory / ADAPTER_CONFIG).get("revision")
    try:
        base, is_adapter = _pin_files(base_id, base_revision)
        if is_adapter:
            raise TextdimError(f"{base_id} is an adapter without base weights.")
    except TextdimError as error:
        raise TextdimError(
            f"{model_id} is a PEFT adapter, and the `base_model_name_or_path` in its "
            f"{ADAPTER_CONFIG} cannot be used. {error}"
        ) from error
    return replace(model, version=f"{model.version}+{base.version}")


def model_files(model: PinnedModel) -> Path:
    """The folder of exactly this version, downloaded unless it is cached."""
    if "+" in model.version:
        adapter_directory, base = _split_adapter(model)
        return link_adapter_to_base(adapter_directory, model_files(base))
    if model.state:
        return _get_unchanged_directory(model)
    for pattern in WEIGHT_PATTERNS:
        if any((directory := Path(_snapshot(model, pattern))).glob(pattern)):
            return directory
    raise _no_weights(model)


def fetched_files(model: PinnedModel) -> Path:
    """The folder of an earlier `model_files`, with no request unless the cache was cleared."""
    if "+" in model.version:
        adapter_directory, base = _split_adapter(model)
        return link_adapter_to_base(adapter_directory, fetched_files(base))
    return _find_cached_directory(model) or model_files(model)


def size_of(folder: Path) -> ModelSize:
    config, paths = read_config(folder / "config.json"), list_weight_files(folder)
    if all(path.suffix == ".safetensors" for path in paths):
        with _explain_header_errors(str(folder)):
            parameter_count = count_parameters(map(parse_local_safetensors_file_metadata, paths))
    else:
        byte_count = sum(path.stat().st_size for path in paths)
        parameter_count = estimate_parameter_count(config, byte_count)
    return ModelSize.from_config(config, parameter_count)


def size_before_download(model: PinnedModel) -> tuple[ModelSize, int]:
    """The model's size, and the bytes that are not cached yet."""
    if "+" in model.version:
        return size_before_download(_split_adapter(model)[1])
    if directory := _find_cached_directory(model):
        return size_of(directory), 0
    for pattern in WEIGHT_PATTERNS:
        files = {file.filename: file for file in _snapshot(model, pattern, dry_run=True)}
        if names := select_weight_files(files):
            break
    else:
        raise _no_weights(model)
    with explained_hub_errors(model.id), _explain_header_errors(model.id):
        config = read_config(Path(hf_hub_download(model.id, "config.json", revision=model.version)))
        if pattern.endswith(".safetensors"):
            fetch = partial(parse_safetensors_file_metadata, model.id, revision=model.version)
            with ThreadPoolExecutor(8) as pool:
                parameter_count = count_parameters(pool.map(fetch, names))
        else:
            byte_count = sum(files[name].file_size for name in names)
            parameter_count = estimate_parameter_count(config, byte_count)
    missing_bytes = sum(file.file_size for file in files.values() if file.will_download)
    return ModelSize.from_config(config, parameter_count), missing_bytes


def _pin_files(model_id: str, revision: str | None) -> tuple[PinnedModel, Path | None]:
    """Return the pin of one directory or repository, and its path if it has only an adapter."""
    if directory := local_folder(model_id):
        if not any((directory / name).is_file() for name in ("config.json", ADAPTER_CONFIG)):
            raise TextdimError(
                f"{directory} has no config.json. Save a model with save_pretrained."
            )
        model = PinnedModel(model_id, folder_fingerprint(directory), folder_state(directory))
    else:
        directory = _download_configs(model_id, revision)
        model = PinnedModel(model_id, directory.name)
    if (directory / ADAPTER_CONFIG).is_file():
        require_peft(model_id)
    is_adapter = read_base_model_id(directory) and (model.state or not _has_remote_weights(model))
    return model, directory if is_adapter else None


def _download_configs(model_id: str, revision: str | None) -> Path:
    """Download config.json, adapter_config.json or both, and return the snapshot directory."""
    with explained_hub_errors(model_id):
        try:
            directory = Path(hf_hub_download(model_id, "config.json", revision=revision)).parent
        except errors.EntryNotFoundError:
            with suppress(errors.EntryNotFoundError):
                return Path(hf_hub_download(model_id, ADAPTER_CONFIG, revision=revision)).parent
            raise
        if not list_weight_files(directory):
            with suppress(*_UNSERVED):
                hf_hub_download(model_id, ADAPTER_CONFIG, revision=directory.name)
        return directory


def _has_remote_weights(model: PinnedModel) -> bool:
    """Return whether the repository has base weights, or False if the hub is unreachable."""
    with suppress(*_UNSERVED):
        return bool(select_weight_files(list_repo_files(model.id, revision=model.version)))
    return False


def _split_adapter(model: PinnedModel) -> tuple[Path, PinnedModel]:
    """Return the directory of an adapter without base weights, and its base model's pin."""
    adapter_version, base_version = model.version.split("+", 1)
    directory = _fetch_adapter(replace(model, version=adapter_version))
    base_id = str(read_base_model_id(directory))
    base_directory = local_folder(base_id)
    return directory, PinnedModel(
        base_id, base_version, folder_state(base_directory) if base_directory else None
    )


def _fetch_adapter(adapter: PinnedModel) -> Path:
    if adapter.state:
        return _get_unchanged_directory(adapter)
    with suppress(TextdimError):
        directory = Path(_snapshot(adapter, local_files_only=True))
        if any(directory.glob("adapter_model.*")):
            return directory
    return Path(_snapshot(adapter))


def _get_unchanged_directory(model: PinnedModel) -> Path:
    directory = Path(model.id).expanduser()
    if folder_state(directory) != model.state:
        raise TextdimError(f"The files in {directory} changed during the run. Start it again.")
    return directory


def _find_cached_directory(model: PinnedModel) -> Path | None:
    """Return the model's directory if all its weight files are on disk. Makes no request."""
    if model.state:
        return _get_unchanged_directory(model)
    for pattern in WEIGHT_PATTERNS:
        with suppress(TextdimError):
            directory = Path(_snapshot(model, pattern, local_files_only=True))
            required = [pattern.replace("*", "")]
            if not (directory / required[0]).is_file():
                index = read_config(directory / f"{required[0]}.index.json")
                required = list(index["weight_map"].values())
            if all((directory / name).is_file() for name in set(required)):
                return directory
    return None


def _snapshot(model: PinnedModel, *weight_patterns: str, **options: Any) -> Any:
    options |= {"allow_patterns": [*_SMALL_FILES, *weight_patterns], "ignore_patterns": ["*/*"]}
    with explained_hub_errors(model.id):
        return snapshot_download(model.id, revision=model.version, **options)


def _no_weights(model: PinnedModel) -> TextdimError:
    return TextdimError(f"{model.id} has no PyTorch weights ({' or '.join(WEIGHT_PATTERNS)}).")


@contextmanager
def _explain_header_errors(model_id: str) -> Iterator[None]:
    try:
        yield
    except errors.SafetensorsParsingError as error:
        raise TextdimError(
            f"A weight file of {model_id} is corrupt, or is a Git LFS pointer: {error}"
        ) from error


@contextmanager
def explained_hub_errors(repo: str) -> Iterator[None]:
    log_in = "run `hf auth login` or set HF_TOKEN"
    try:
        yield
    except errors.GatedRepoError as error:
        raise TextdimError(
            f"{repo} is gated. Accept its licence at https://huggingface.co/{repo}, then {log_in}."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise TextdimError(
            f"{repo} is neither a local folder nor a model that the hub shows you. "
            f"Check the spelling; if it is private, {log_in}."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise TextdimError(f"{repo} has no such revision. Check the model's `revision`.") from error
    except errors.RemoteEntryNotFoundError as error:
        raise TextdimError(f"{repo} has no config.json: it is no transformers model.") from error
    except _UNSERVED as error:
        cause = (str(error.__cause__ or error).strip() or repr(error)).splitlines()[0]
        raise TextdimError(
            f"{repo} is not cached, and the hub did not serve it ({cause}). Check the connection; "
            f"if the model is gated, {log_in}. A local folder also works as its `id`."
        ) from error
