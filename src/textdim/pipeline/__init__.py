"""What the Snakemake workflow needs besides the science: plans, stamps, logs and joins."""
