"""A recipe is the settings and code behind a job's output. A new recipe reruns the job."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from textdim.pipeline.code import code_digest, module_file
from textdim.pipeline.log import plain_errors

Recipe = dict[str, Any]


class Recipes:
    def __init__(self, scripts: Path, folder: Path) -> None:
        self.scripts = scripts
        self.folder = folder

    def make(
        self, script: str, *subject: str, loads: Iterable[str | Path] = (), **settings: Any
    ) -> Recipe:
        """`loads` are modules and data files that the script reads without an import statement."""
        files = [module_file(item) if isinstance(item, str) else item for item in loads]
        return {
            "name": "/".join([script, *subject]),
            "code": code_digest(self.scripts / f"{script}.py", *filter(None, files)),
            **to_jsonable_python(settings),
        }

    def trigger(self, recipe_of: Callable[[Any], Recipe]) -> Callable[[Any], str]:
        """An input function for a file that is rewritten whenever the recipe changes.

        Snakemake compares params only with what `.snakemake/` remembers, but it always sees an
        input that is newer than the output.
        """

        def recipe_file(wildcards: Any) -> str:
            with plain_errors():
                recipe = recipe_of(wildcards)
            path = self.folder / f"{recipe['name']}.json"
            content = json.dumps(recipe, indent=2, sort_keys=True)
            if not path.exists() or path.read_text() != content:
                path.parent.mkdir(parents=True, exist_ok=True)
                partial = path.with_suffix(f".{os.getpid()}")
                partial.write_text(content)
                partial.replace(path)
            return str(path)

        return recipe_file
