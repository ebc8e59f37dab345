"""A setting for processes that are ours alone: jobs and commands, never a caller's."""

import gc


def collect_garbage_rarely() -> None:
    """Scanning the objects of torch and transformers is a quarter of a short process's time."""
    gc.set_threshold(50_000)
