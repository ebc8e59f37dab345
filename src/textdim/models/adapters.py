"""Combine a PEFT adapter with its base model."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import cached_assets_path

from textdim.errors import TextdimError
from textdim.models.local import ADAPTER_CONFIG, list_model_files


def require_peft(model_id: str) -> None:
    if not find_spec("peft"):
        raise TextdimError(
            f"{model_id} has a PEFT adapter ({ADAPTER_CONFIG}), which requires the peft package. "
            "Run `pip install peft`."
        )


def link_adapter_to_base(adapter_directory: Path, base_directory: Path) -> Path:
    """Return a cached directory of links to the files of both. The adapter's take precedence."""
    files = [*list_model_files(base_directory), *list_model_files(adapter_directory)]
    targets = {path.name: path.absolute() for path in files}.values()
    key = hashlib.sha256(repr(sorted(targets)).encode()).hexdigest()
    return _link_files(targets, cached_assets_path("textdim", "adapters", key))


@contextmanager
def hide_adapter(directory: Path) -> Iterator[Path]:
    """Yield `directory`, or links to its files without the adapter's config.

    Given both, transformers reports only the adapter's missing weights, not the base model's.
    """
    if not (directory / ADAPTER_CONFIG).is_file():
        yield directory
        return
    files = [path for path in list_model_files(directory) if path.name != ADAPTER_CONFIG]
    with TemporaryDirectory() as base_directory:
        yield _link_files(files, Path(base_directory))


def apply_adapter(network: Any, directory: Path, model_id: str) -> set[str]:
    """Load the adapter in `directory`, and return the names of its missing parameters."""
    require_peft(model_id)
    import peft

    check_adapter_type(peft.PeftConfig.from_pretrained(str(directory)), model_id)
    return set(network.load_adapter(str(directory)).missing_keys)


def check_adapter_type(adapter_config: Any, model_id: str) -> None:
    """Reject adapters that act in PeftModel's forward pass instead of the model's layers."""
    if adapter_config.is_prompt_learning or getattr(
        adapter_config, "alora_invocation_tokens", None
    ):
        raise TextdimError(
            f"{model_id} has a {adapter_config.peft_type.value} adapter that adds or depends on "
            "prompt tokens. Only adapters that change the weights, such as LoRA, are supported."
        )


def _link_files(files: Iterable[Path], directory: Path) -> Path:
    for path in files:
        with suppress(FileExistsError):
            (directory / path.name).symlink_to(path.absolute())
    return directory
