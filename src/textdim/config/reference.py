"""Write the reference table of the config from its models: `python -m textdim.config.reference`."""

import json
from collections.abc import Iterator
from typing import Any

from textdim.config.checks import resolved
from textdim.config.schema import Config

_HEADER = """\
# Config reference

Every key, with the default that holds where no config file sets it. `config/config.yaml` sets some
of them for the paper. `make docs` writes this page from the typed models in `src/textdim/config/`.

| Key | Default | Meaning |
|---|---|---|
"""


def reference_page() -> str:
    schema = Config.model_json_schema()
    return _HEADER + "".join(_rows(schema, schema, "", {}))


def _rows(
    section: dict[str, Any], schema: dict[str, Any], prefix: str, defaults: dict[str, Any]
) -> Iterator[str]:
    for name, node in section["properties"].items():
        if name == "enabled":
            continue
        key, inner = prefix + name, resolved(node, schema)
        default = defaults.get(name, node.get("default", ...))
        if isinstance(default, dict):
            shown = "`true`" if "enabled" in default else ""
        else:
            shown = "required" if default is ... else f"`{json.dumps(default, ensure_ascii=False)}`"
        meaning = " ".join(node["description"].split())
        if choices := node.get("enum"):
            meaning += " One of " + ", ".join(f"`{choice}`" for choice in choices) + "."
        yield f"| `{key}` | {shown} | {meaning} |\n"
        if "properties" in inner:
            joint = ".<name>." if "patternProperties" in node else "[]." if "items" in node else "."
            yield from _rows(
                inner, schema, key + joint, default if isinstance(default, dict) else {}
            )


if __name__ == "__main__":
    print(reference_page(), end="")
