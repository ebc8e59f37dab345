rule join_corpus:
    input:
        unpack(plan.joined),
        recipe=plan.trigger(plan.join_corpus),
    output:
        texts=f"{RESULTS}/texts.parquet",
    log:
        f"{LOGS}/join_corpus.log",
    benchmark:
        f"{WORK}/timings/join_corpus.tsv"
    conda:
        CONDA
    params:
        recipe=plan.join_corpus,
    script:
        "../../scripts/join_corpus.py"


rule join_set:
    input:
        unpack(plan.joined),
        recipe=plan.trigger(plan.join_set),
    output:
        texts=f"{RESULTS}/sets/{{set}}.parquet",
    log:
        f"{LOGS}/join_set/{{set}}.log",
    benchmark:
        f"{WORK}/timings/join_set/{{set}}.tsv"
    conda:
        CONDA
    params:
        recipe=plan.join_set,
    script:
        "../../scripts/join_set.py"
