rule pin_model:
    input:
        recipe=plan.trigger(plan.pin_model),
    output:
        model=f"{WORK}/pins/{{model}}.json",
    log:
        f"{LOGS}/pin_model/{{model}}.log",
    priority: 100
    localrule: True
    conda:
        CONDA
    params:
        recipe=plan.pin_model,
    script:
        "../../scripts/pin_model.py"


rule fetch_model:
    input:
        model=rules.pin_model.output.model,
    output:
        model=f"{WORK}/models/{{model}}.json",
    log:
        f"{LOGS}/fetch_model/{{model}}.log",
    localrule: True
    conda:
        CONDA
    params:
        cache=plan.config.compute.model_cache,
    script:
        "../../scripts/fetch_model.py"


rule choose_precision:
    output:
        precision=f"{WORK}/precision/{{dtype}}.json",
    log:
        f"{LOGS}/choose_precision/{{dtype}}.log",
    conda:
        CONDA
    resources:
        gpu=needs.one_gpu,
    script:
        "../../scripts/choose_precision.py"
