"""Data sets, from their sources to tables of texts."""
