"""Figures and exported tables. They read the studies' tables and nothing else."""
