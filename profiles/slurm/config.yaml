# snakemake --workflow-profile slurm. It replaces profiles/default, so it repeats those settings.
# docs/clusters.md shows what to change for a site.
rerun-triggers: [mtime, params, input]
rerun-incomplete: true
scheduler: greedy

executor: slurm
jobs: 64
local-cores: 2
retries: 2  # Each asks for more memory and time.
keep-going: true
latency-wait: 60
slurm-status-command: squeue  # Without accounting, sacct never reports that a job has ended.
slurm-init-seconds-before-status-checks: 10

# For the joins, studies and figures. Jobs on models and shards declare their own.
default-resources:
  mem_mb: attempt * 6000
  runtime: attempt * 30
  # slurm_account: my-project
  # slurm_partition: my-partition
