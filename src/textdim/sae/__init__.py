"""Sparse autoencoders on a model's residual stream. sae-lens is slow to import, so lazily."""
