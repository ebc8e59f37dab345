"""Where the workflow and its configs are."""

from pathlib import Path


def workflow_root() -> Path:
    """The wheel carries the workflow. An editable install has it in the checkout."""
    package = Path(__file__).parent
    packaged = package / "packaged"
    return packaged if packaged.is_dir() else package.parents[1]
