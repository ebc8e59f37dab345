"""Sampling texts from a model, with or without steering."""
