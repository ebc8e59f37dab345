"""A module per study, whose `draw` turns its tables into named figures."""
