"""The paper's claims, and the verdict of a run on each."""
