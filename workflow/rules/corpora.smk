# Downloads and access checks start first and hold no core, so a bad source shows at once.
rule download:
    output:
        file=f"{plan.config.compute.downloads}/{{name}}",
        record=f"{plan.config.compute.downloads}/{{name}}.source.json",
    log:
        f"{LOGS}/download/{{name}}.log",
    wildcard_constraints:
        name="|".join(map(re.escape, plan.downloads)) or "$^",
    priority: 50
    localrule: True
    conda:
        CONDA
    threads: 0
    params:
        source=plan.download,
    script:
        "../../scripts/download.py"


rule build_texts:
    input:
        unpack(plan.downloaded),
        recipe=plan.trigger(plan.build_texts),
    output:
        texts=f"{WORK}/sets/{{set}}.parquet",
    log:
        f"{LOGS}/build_texts/{{set}}.log",
    benchmark:
        f"{WORK}/timings/build_texts/{{set}}.tsv"
    wildcard_constraints:
        set="|".join(DATA_SETS),
    # It fetches a data set that is named by its place on the hub.
    localrule: any(plan.source(name).on_hub for name in DATA_SETS)
    conda:
        CONDA
    params:
        recipe=plan.build_texts,
    script:
        "../../scripts/build_texts.py"


rule draw_subset:
    input:
        corpus=f"{WORK}/sets/corpus.parquet",
        recipe=plan.trigger(plan.draw_subset),
    output:
        texts=f"{WORK}/sets/{{set}}.parquet",
    log:
        f"{LOGS}/draw_subset/{{set}}.log",
    wildcard_constraints:
        set="model_size|layers",
    conda:
        CONDA
    params:
        recipe=plan.draw_subset,
    script:
        "../../scripts/draw_subset.py"


rule transform_texts:
    input:
        corpus=f"{WORK}/sets/corpus.parquet",
        recipe=plan.trigger(plan.transform_texts),
    output:
        texts=f"{WORK}/sets/transformations.parquet",
    log:
        f"{LOGS}/transform_texts.log",
    conda:
        CONDA
    params:
        recipe=plan.transform_texts,
    script:
        "../../scripts/transform_texts.py"
