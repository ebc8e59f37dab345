rule report:
    input:
        rules.join_corpus.output,
        expand(rules.analyse.output, study=studies.names),
        expand(rules.plot.output, study=studies.names),
        recipe=plan.trigger(page.recipe),
    output:
        page=report(f"{RESULTS}/report.html", caption="../report/page.rst", category="Verdicts"),
        claims=f"{RESULTS}/claims.parquet",
        summary=f"{WORK}/summary.txt",
    log:
        f"{LOGS}/report.log",
    benchmark:
        f"{WORK}/timings/report.tsv"
    conda:
        CONDA
    params:
        recipe=page.recipe,
    script:
        "../../scripts/report.py"
