"""The workflow's settings: their one source of defaults, checks and reference docs."""
