from textdim.pipeline.generation_plan import GenerationPlan

generations = GenerationPlan(plan)


rule steer:
    input:
        unpack(generations.inputs),
        recipe=plan.trigger(generations.recipe),
    output:
        texts=f"{WORK}/generations/{{set}}/{{role}}/{{shard}}.parquet",
    log:
        f"{LOGS}/steer/{{set}}/{{role}}/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/steer/{{set}}/{{role}}/{{shard}}.tsv"
    wildcard_constraints:
        set="steering",
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=generations.recipe,
    script:
        "../../scripts/steer.py"


rule sweep_temperature:
    input:
        unpack(generations.inputs),
        recipe=plan.trigger(generations.recipe),
    output:
        texts=f"{WORK}/generations/{{set}}/{{role}}/{{shard}}.parquet",
    log:
        f"{LOGS}/sweep_temperature/{{set}}/{{role}}/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/sweep_temperature/{{set}}/{{role}}/{{shard}}.tsv"
    wildcard_constraints:
        set="temperature",
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=generations.recipe,
    script:
        "../../scripts/sweep_temperature.py"


rule join_generations:
    input:
        unpack(generations.joined),
        recipe=plan.trigger(generations.join_generations),
    output:
        texts=f"{WORK}/sets/{{set}}.parquet",
    log:
        f"{LOGS}/join_generations/{{set}}.log",
    wildcard_constraints:
        set="|".join(generations.studies),
    conda:
        CONDA
    params:
        recipe=generations.join_generations,
    script:
        "../../scripts/join_generations.py"
