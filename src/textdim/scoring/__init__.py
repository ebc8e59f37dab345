"""From clouds to one row of values per text."""
