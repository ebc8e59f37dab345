"""A job's log gets everything. The console gets progress and one clear message."""

import errno
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from textdim.errors import TextdimError
from textdim.pipeline.stamps import read_stamp
from textdim.startup import collect_garbage_rarely

_ERROR = "Error in textdim: "


@contextmanager
def logged(job: Any) -> Iterator[None]:
    collect_garbage_rarely()
    console = os.fdopen(os.dup(sys.stderr.fileno()), "w")
    with Path(job.log[0]).open("w") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    label = " ".join([job.rule, *job.wildcards]).replace("%", "%%")
    logger = logging.getLogger("textdim")
    logger.setLevel(logging.INFO)
    for stream in (console, sys.stderr):
        handler = logging.StreamHandler(stream)
        handler.setFormatter(logging.Formatter(f"{label}: %(message)s"))
        logger.addHandler(handler)
    try:
        yield
    except Exception as error:
        message = _ERROR + _explained(error, job)
        print(message, file=console, flush=True)
        with suppress(OSError):  # The disk may be full.
            traceback.print_exc()
            print(message, file=sys.stderr, flush=True)
        sys.exit(1)


def _explained(error: Exception, job: Any) -> str:
    if isinstance(error, TextdimError):
        return str(error)
    # Polars and Arrow keep only the text of the system's error.
    for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        if os.strerror(code) in str(error):
            path = getattr(error, "filename", None) or job.output[0]
            return f"Could not write {path}: {os.strerror(code)}. Free some space and run again."
    try:
        for path in job.input:
            if path.endswith(".parquet"):
                read_stamp(path)
    except (TextdimError, OSError) as cause:
        return str(cause)
    return f"{error!r} while making {job.output[0]} (traceback in {job.log[0]})"


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the process with the message alone."""
    try:
        yield
    except TextdimError as error:
        sys.exit(f"{_ERROR}{error}")


def recent_errors(logs: Path, since: float) -> str:
    """What failed jobs said, to repeat below Snakemake's own account."""
    texts = (
        log.read_text(errors="replace")
        for log in logs.rglob("*.log")
        if log.stat().st_mtime >= since
    )
    return "".join(dict.fromkeys(text[text.index(_ERROR) :] for text in texts if _ERROR in text))
