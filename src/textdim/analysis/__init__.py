"""Studies: from per-text values to small tables, each statistic with its n and interval."""
