"""Keep a report on an unfinished run from mixing old results with new ones.

Snakemake leaves an output in place until its own job starts. So the workflow lists, as it starts,
the results that it is about to replace, and each stays outdated until it has been rewritten.
"""

from collections.abc import Iterable
from pathlib import Path

from textdim.pipeline.stamps import read_json, write_json

_RECORD = "work/outdated.json"


def note_outdated(results: Path, planned: Iterable[str], to_make: Iterable[str]) -> None:
    """`planned` is every output that the targets depend on, and `to_make` those that will run."""
    outdated = {
        name: written
        for name, written in _recorded(results).items()
        if written == _written(results / name) and name not in _names(results, planned)
    }
    stale = _names(results, to_make)
    for about in results.glob("tables/*/study.json"):
        # These may lie outside the targets, and are made from what is about to change.
        if stale & _names(results, read_json(about)["inputs"]):
            stale.add(f"tables/{about.parent.name}")
    stale |= {name.replace("tables/", "figures/") for name in stale}
    outdated |= {name: _written(results / name) for name in stale if (results / name).exists()}
    (results / _RECORD).parent.mkdir(parents=True, exist_ok=True)
    write_json(results / _RECORD, outdated)


def is_outdated(results: Path, name: str) -> bool:
    return _recorded(results).get(name, -1) == _written(results / name)


def _names(results: Path, paths: Iterable[str]) -> set[str]:
    inside = (
        Path(path).relative_to(results) for path in paths if Path(path).is_relative_to(results)
    )
    return {path.as_posix() for path in inside if path.parts[0] != "work"}


def _recorded(results: Path) -> dict[str, int | None]:
    return dict(read_json(results / _RECORD)) if (results / _RECORD).exists() else {}


def _written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
