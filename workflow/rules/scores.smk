rule score:
    input:
        unpack(plan.shard_inputs),
        recipe=plan.trigger(plan.score),
    output:
        scores=f"{WORK}/scores/{{set}}/{{model}}/{{shard}}.parquet",
    log:
        f"{LOGS}/score/{{set}}/{{model}}/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/score/{{set}}/{{model}}/{{shard}}.tsv"
    wildcard_constraints:
        model=plan.dumped(False),
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=plan.score,
    script:
        "../../scripts/score.py"


rule embed:
    input:
        unpack(plan.shard_inputs),
        recipe=plan.trigger(plan.embed),
    output:
        dump=f"{RESULTS}/embeddings/{{set}}/{{model}}/{{shard}}.parquet",
    log:
        f"{LOGS}/embed/{{set}}/{{model}}/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/embed/{{set}}/{{model}}/{{shard}}.tsv"
    wildcard_constraints:
        model=plan.dumped(True),
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=plan.embed,
    script:
        "../../scripts/embed.py"


rule reduce:
    input:
        unpack(plan.shard_inputs),
        dump=rules.embed.output.dump,
        recipe=plan.trigger(plan.score),
    output:
        scores=f"{WORK}/scores/{{set}}/{{model}}/{{shard}}.parquet",
    log:
        f"{LOGS}/reduce/{{set}}/{{model}}/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/reduce/{{set}}/{{model}}/{{shard}}.tsv"
    wildcard_constraints:
        model=plan.dumped(True),
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.text_job,
    params:
        recipe=plan.score,
    script:
        "../../scripts/reduce.py"
