"""From a model name and texts to clouds of token embeddings."""
