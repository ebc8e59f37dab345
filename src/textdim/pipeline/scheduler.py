"""A correction to Snakemake's scheduler, made once it exists."""

from typing import Any

_DEFAULT_JOBS_AND_SECONDS = 100, 1


def lift_default_rate_limit(workflow: Any) -> None:
    """Under any rate limit, each finished job leaves a timer that reschedules every second.

    Some hundred jobs in, those take a whole core. The default limit has no switch, and no rule here
    is quick enough to meet it.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == _DEFAULT_JOBS_AND_SECONDS:
        workflow.scheduler.job_rate_limiter = None
