"""Get a published or local SAE through sae-lens."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any
from unittest.mock import patch

from huggingface_hub import (
    auth_check,
    errors,
    hf_hub_download,
    parse_local_safetensors_file_metadata,
)
from safetensors import SafetensorError
lazy from sae_lens import SAE
lazy from sae_lens.loading import pretrained_sae_loaders
lazy from sae_lens.loading.pretrained_saes_directory import get_pretrained_saes_directory

from textdim.errors import TextdimError
from textdim.models.hub import explained_hub_errors


def load_local(folder: Path, device: str = "cpu") -> Any:
    """Load a directory that sae-lens or sparsify saved."""
    loaders = pretrained_sae_loaders
    is_sparsify = (folder / loaders.SPARSIFY_WEIGHTS_FILENAME).is_file()
    converter = loaders.sparsify_disk_loader if is_sparsify else loaders.sae_lens_disk_loader
    try:
        # sparsify records the layer only in the directory's name, which "." would hide.
        sae = SAE.load_from_disk(folder.absolute(), device, "float32", converter)
        return sae.requires_grad_(False)
    except (OSError, KeyError, RuntimeError, TypeError, ValueError, SafetensorError) as error:
        raise TextdimError(f"sae-lens could not load {folder}: {error!r}") from error


def load_published(release: str, sae_id: str, revision: str | None) -> tuple[Any, str | None]:
    """The SAE, and the hub's commit if its loader tells."""
    _repository(release, sae_id)
    commits: list[str] = []

    # sae-lens neither takes a revision nor says which it got.
    def download(*arguments: Any, **options: Any) -> str:
        options["revision"] = commits[0] if commits else revision or options.get("revision")
        path = Path(hf_hub_download(*arguments, **options))
        commits.extend(above.name for above in path.parents if above.parent.name == "snapshots")
        return str(path)

    # sae-lens requests these shapes over HTTP, ignoring the cache, offline mode and the revision.
    def read_tensor_shapes(repo_id: str, filename: str) -> dict[str, list[int]]:
        header = parse_local_safetensors_file_metadata(download(repo_id, filename))
        return {name: tensor.shape for name, tensor in header.tensors.items()}

    with (
        patch.object(pretrained_sae_loaders, "hf_hub_download", download),
        patch.object(pretrained_sae_loaders, "get_safetensors_tensor_shapes", read_tensor_shapes),
        explained_hub_errors(release),
    ):
        try:
            sae = SAE.from_pretrained(release, sae_id)
        except (errors.RemoteEntryNotFoundError, errors.LocalEntryNotFoundError) as error:
            raise TextdimError(
                f"{sae_id} of {release} is not cached, and the hub did not serve it. Check the "
                "`id` and the connection, or give the SAE a local `path`."
            ) from error
    if revision and not commits:
        raise TextdimError(f"The loader of {release} cannot follow a `revision`. Remove it.")
    return sae, next(iter(commits), None)


def check_published(release: str, sae_id: str) -> None:
    """That the SAE is listed and its repository open to the user, without a download."""
    with explained_hub_errors(release):
        auth_check(_repository(release, sae_id))


def _repository(release: str, sae_id: str) -> str:
    releases = get_pretrained_saes_directory()
    if release not in releases and "/" in release:
        return release
    _require(release, list(releases), "sae-lens has no release")
    _require(sae_id, list(releases[release].saes_map), f"{release} has no SAE")
    return str(releases[release].repo_id)


def _require(name: str, known: list[str], complaint: str) -> None:
    if name not in known:
        closest = get_close_matches(name, known, n=1, cutoff=0)[0]
        raise TextdimError(f"{complaint} {name}. Did you mean {closest}?")
