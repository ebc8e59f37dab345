rule analyse:
    input:
        unpack(studies.inputs),
        recipe=plan.trigger(studies.analyse),
    output:
        tables=directory(f"{RESULTS}/tables/{{study}}"),
    log:
        f"{LOGS}/analyse/{{study}}.log",
    benchmark:
        f"{WORK}/timings/analyse/{{study}}.tsv"
    conda:
        CONDA
    params:
        recipe=studies.analyse,
    script:
        "../../scripts/analyse.py"


rule plot:
    input:
        tables=rules.analyse.output.tables,
        recipe=plan.trigger(studies.plot),
    output:
        figures=report(
            directory(f"{RESULTS}/figures/{{study}}"),
            patterns=["{figure}.png"],
            caption="../report/study.rst",
            category="{study}",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{LOGS}/plot/{{study}}.log",
    benchmark:
        f"{WORK}/timings/plot/{{study}}.tsv"
    conda:
        CONDA
    params:
        recipe=studies.plot,
    script:
        "../../scripts/plot.py"


for study in studies.names:

    rule:
        name:
            study
        input:
            expand(rules.plot.output, study=study),
            # Snakemake does not remake a missing file that only lies on the way.
            lambda _, study=study: list(studies.inputs_of(study).values()),
