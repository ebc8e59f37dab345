rule fetch_parser:
    output:
        parser=f"{WORK}/parser.json",
    log:
        f"{LOGS}/fetch_parser.log",
    priority: 50
    localrule: True
    conda:
        CONDA
    params:
        cache=plan.config.compute.model_cache,
    script:
        "../../scripts/fetch_parser.py"


rule parse:
    input:
        texts=f"{WORK}/sets/{{set}}.parquet",
        scores=f"{WORK}/scores/{{set}}/{plan.config.primary}/{{shard}}.parquet",
        parser=rules.fetch_parser.output.parser,
        recipe=plan.trigger(plan.parse),
    output:
        metrics=f"{WORK}/linguistics/{{set}}/{{shard}}.parquet",
    log:
        f"{LOGS}/parse/{{set}}/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/parse/{{set}}/{{shard}}.tsv"
    conda:
        CONDA
    resources:
        **needs.text_job,
    params:
        recipe=plan.parse,
    script:
        "../../scripts/parse.py"
