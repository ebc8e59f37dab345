"""Check a config before any job starts, and say what to change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from textdim.config.schema import Config
from textdim.config.studies import GenerationStudy
from textdim.errors import TextdimError


def checked_config(raw: Mapping[str, Any]) -> Config:
    try:
        config = Config.model_validate(raw)
    except ValidationError as error:
        problems = [_explained(detail) for detail in error.errors()]
    else:
        problems = [*_bad_names(config), *_bad_saes(config), *_too_short(config)]
        if not problems:
            return config
    raise TextdimError("The config is not valid:\n" + "\n".join(f"  {line}" for line in problems))


def resolved(node: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """The definition of the section that a JSON Schema node holds, or holds a collection of."""
    if "$ref" in node:
        definition: dict[str, Any] = schema["$defs"][node["$ref"].rpartition("/")[2]]
        return definition
    inner = [node.get("items"), *node.get("patternProperties", {}).values(), *node.get("anyOf", [])]
    sections = (resolved(child, schema) for child in inner if child)
    return next((section for section in sections if "properties" in section), node)


def _explained(detail: Mapping[str, Any]) -> str:
    location = [part for part in detail["loc"] if part != "[key]"]
    key = ".".join(map(str, location))
    if detail["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{key}: no such key. {_suggestion(str(location[-1]), _keys_at(location[:-1]))}"
    if detail["type"] == "missing":
        return f"{key}: this key is required."
    if detail["type"] == "value_error":
        return f"{key}: {detail['ctx']['error']}."
    if detail["type"] == "string_pattern_mismatch":
        return f"{key}: {detail['input']!r} may have only letters, digits, - and _."
    is_section = detail["type"] in ("model_type", "dataclass_type")
    wanted = "Input should be a mapping of settings" if is_section else detail["msg"]
    return f"{key}: {wanted.removeprefix('Input ')}, not {detail['input']!r}."


def _keys_at(location: Sequence[str | int]) -> Iterable[str]:
    node = schema = Config.model_json_schema()
    is_entry = False
    for part in location:
        if is_entry or part not in node["properties"]:  # A list index or a model's name.
            is_entry = False
            continue
        is_entry = "patternProperties" in node["properties"][part]
        node = resolved(node["properties"][part], schema)
    return list(node["properties"])


def _bad_names(config: Config) -> Iterator[str]:
    lists = {"encoders": config.encoders}
    lists |= {f"studies.{name}": study.model_names() for name, study in config.studies}
    lists |= {f"saes.{name}.model": [sae.model] for name, sae in config.saes.items()}
    for key, names in lists.items():
        for name in dict.fromkeys(names):
            if name not in config.models:
                yield f"{key}: `models` defines no {name}. {_suggestion(name, config.models)}"
    for key, names in (
        ("encoders", config.encoders),
        ("studies.model_size.models", config.studies.model_size.models),
    ):
        if len(set(names)) < len(names):
            yield f"{key}: a model is listed twice."
    among_encoders = {"primary": [config.primary], "filter.encoders": config.filter.encoders or []}
    for key, names in among_encoders.items():
        for name in names:
            if name not in config.encoders:
                yield f"{key}: {name} is not in `encoders`. {_suggestion(name, config.encoders)}"


def _bad_saes(config: Config) -> Iterator[str]:
    key, names = "studies.features.saes", config.studies.features.saes or []
    for name in names:
        if name not in config.saes:
            yield f"{key}: `saes` defines no {name}. {_suggestion(name, config.saes)}"
    models = {config.saes[name].model for name in names if name in config.saes}
    if len(models) > 1:
        yield f"{key}: these belong to {' and '.join(sorted(models))}. Choose those of one model."


def _too_short(config: Config) -> Iterator[str]:
    needed = config.scores.matched_points or 0
    size_study = config.studies.model_size
    size_models = size_study.models if size_study.enabled else []
    for name in dict.fromkeys([*config.encoders, *size_models]):
        if (model := config.models.get(name)) and model.max_tokens < needed:
            yield (
                f"models.{name}.max_tokens: {model.max_tokens} is less than "
                f"`scores.matched_points` ({needed}), so no text would have a `phd_matched`. "
                "Raise it, or lower `scores.matched_points` or set that to null."
            )
    for name, study in config.studies:
        writes = isinstance(study, GenerationStudy) and study.enabled and study.writers
        if writes and study.new_tokens < needed:
            yield (
                f"studies.{name}.new_tokens: texts of {study.new_tokens} tokens are too short to "
                f"compare on their first {needed}. Raise it, or lower `scores.matched_points`."
            )


def _suggestion(word: str, valid: Iterable[str]) -> str:
    options = list(valid)
    if close := get_close_matches(word, options, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(options)}."
