"""Parse config files and `--config` entries, and reject repeated keys."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
lazy from snakemake.utils import update_config

from textdim.errors import TextdimError

_MERGE_TAG = "tag:yaml.org,2002:merge"


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML's own loaders keep only the last value of a repeated key."""

    def __init__(self, text: str, source_name: str) -> None:
        super().__init__(text)
        self.name = source_name

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        first_lines: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.tag == _MERGE_TAG:
                continue
            line = key.start_mark.line + 1
            if key.value in first_lines:
                raise TextdimError(
                    f"{self.name}, line {line}: the key `{key.value}` is already defined on line "
                    f"{first_lines[key.value]}. Merge the two entries into one."
                )
            first_lines[key.value] = line
        return node


def reject_duplicate_keys(path: Path) -> None:
    """Check a file that has been parsed already, as YAML or as JSON."""
    # JSON may be indented with tabs, which YAML forbids.
    text = path.read_text(encoding="utf-8", errors="replace").expandtabs(1)
    with suppress(yaml.YAMLError):
        _UniqueKeyLoader(text, str(path)).get_single_node()


def read_config_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise TextdimError(
            f"There is no config {path}. `textdim init .` writes the shipped ones, and targets go "
            "before --configfile."
        )
    try:
        config = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise TextdimError(f"{path} is not valid YAML: {error}") from error
    reject_duplicate_keys(path)
    return config if isinstance(config, dict) else {}


def apply_overrides(config: dict[str, Any], entries: Iterable[str]) -> None:
    """Merge `--config` entries of the form `key=value` into `config`. Values are YAML."""
    for entry in entries:
        key, separator, text = entry.partition("=")
        if not separator:
            raise TextdimError(f"--config takes entries of the form KEY=VALUE, got {entry!r}.")
        try:
            value = _UniqueKeyLoader(text, f"--config {key}").get_single_data()
        except yaml.YAMLError as error:
            raise TextdimError(f"--config {key} is not valid YAML: {error}") from error
        # Validation converts a top-level scalar, so that `run=2027-01-31` is a name, not a date.
        is_scalar = not (value is None or isinstance(value, dict | list))
        update_config(config, {key: text if is_scalar and not isinstance(value, str) else value})
