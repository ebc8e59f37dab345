"""Where downloaded models are kept."""

import os
from pathlib import Path


def use_model_cache(folder: str | None) -> None:
    """For this process and its jobs. It must come before the hub's client reads its settings.

    HF_HOME stays, since the user's token is stored there.
    """
    if folder:
        path = Path(folder).expanduser().resolve()
        os.environ.update(HF_HUB_CACHE=str(path), HF_ASSETS_CACHE=str(path / "assets"))
