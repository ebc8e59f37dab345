"""Recognise the paths that textdim and other programs generate, which are never input."""

import os
import re
from pathlib import Path

_GENERATED_NAME = re.compile(
    r".+\.(csv|tsv|jsonl?|parquet|xlsx)(\.\w+)?\.partial"  # A checkpoint of `textdim measure`.
    r"|(coling|raid|onestopenglish|table)-[0-9a-f]{12}"  # A download.
    r"|(models|datasets)--.+"  # A repository in the hub's cache.
)
# A directory is generated if each pattern of any one entry has a match in it.
_MARKERS = (
    ("work/recipes",),  # A run's results.
    ("CACHEDIR.TAG",),
    ("pyvenv.cfg",),
    ("conda-meta",),
    ("config.json", "*.safetensors"),  # A model, whose tokenizer has .txt files.
    ("config.json", "pytorch_model*.bin"),
    ("paper.yaml", "demo.yaml"),  # The configs and demo texts of `textdim init`.
)
_RESULTS_MARKERS = ("*/work/recipes", "*/run.json")
_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE")
_LOG_NAME = re.compile(r".+\.log|slurm-.+\.out|nohup\.out")


def is_log_file(name: str) -> bool:
    """A run's redirected console output grows while the run reads its input."""
    return bool(_LOG_NAME.fullmatch(name))


def is_generated_directory(directory: Path) -> bool:
    def has_match(pattern: str) -> bool:
        return any(directory.glob(pattern))

    caches = filter(None, map(os.environ.get, _CACHE_VARIABLES))
    return (
        bool(_GENERATED_NAME.fullmatch(directory.name))
        or any(all(map(has_match, patterns)) for patterns in _MARKERS)
        or (directory.name == "results" and any(map(has_match, _RESULTS_MARKERS)))
        or any(directory.resolve() == Path(cache).expanduser().resolve() for cache in caches)
    )
