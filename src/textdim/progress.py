"""Progress as occasional log lines, which stay readable in files and among parallel jobs."""

import logging
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_SECONDS = 20


class _LogLines:
    def write(self, line: str) -> None:
        if line := line.strip():
            logging.getLogger("textdim").info(line)

    def flush(self) -> None:
        pass


def progress_bar(items: Iterable[Any] | None = None, **options: Any) -> Any:
    return tqdm(
        items,
        file=_LogLines(),
        delay=_SECONDS,
        mininterval=_SECONDS,
        maxinterval=float("inf"),
        miniters=1,
        ncols=0,
        **options,
    )
