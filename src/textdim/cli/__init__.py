"""The `textdim` command."""
