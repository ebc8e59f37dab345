from textdim.pipeline.sae_plan import SaePlan

saes = SaePlan(plan)


rule pin_sae:
    input:
        recipe=plan.trigger(saes.pin_sae),
    output:
        about=f"{WORK}/saes/{{sae}}/about.json",
        config=f"{WORK}/saes/{{sae}}/cfg.json",
        weights=f"{WORK}/saes/{{sae}}/sae_weights.safetensors",
    log:
        f"{LOGS}/pin_sae/{{sae}}.log",
    wildcard_constraints:
        sae=saes.trained(False),
    priority: 50
    localrule: True
    conda:
        CONDA
    params:
        recipe=saes.pin_sae,
    script:
        "../../scripts/pin_sae.py"


rule train_sae:
    input:
        unpack(saes.training_inputs),
        recipe=plan.trigger(saes.train_sae),
    output:
        about=f"{WORK}/saes/{{sae}}/about.json",
        config=f"{WORK}/saes/{{sae}}/cfg.json",
        weights=f"{WORK}/saes/{{sae}}/sae_weights.safetensors",
    log:
        f"{LOGS}/train_sae/{{sae}}.log",
    benchmark:
        f"{WORK}/timings/train_sae/{{sae}}.tsv"
    wildcard_constraints:
        sae=saes.trained(True),
    priority: 10
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=saes.train_sae,
    script:
        "../../scripts/train_sae.py"


# It needs no scores and goes ahead of them, so that an SAE that does not fit shows early.
rule calibrate_saes:
    input:
        unpack(saes.calibration_inputs),
        recipe=plan.trigger(saes.calibrate_saes),
    output:
        calibration=saes.calibration("{model}"),
    log:
        f"{LOGS}/calibrate_saes/{{model}}.log",
    benchmark:
        f"{WORK}/timings/calibrate_saes/{{model}}.tsv"
    priority: 10
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=saes.calibrate_saes,
    script:
        "../../scripts/calibrate_saes.py"


rule draw_feature_texts:
    input:
        unpack(saes.filter_inputs),
        recipe=plan.trigger(saes.draw_feature_texts),
    output:
        texts=f"{saes.folder}/texts.parquet",
    log:
        f"{LOGS}/draw_feature_texts.log",
    conda:
        CONDA
    params:
        recipe=saes.draw_feature_texts,
    script:
        "../../scripts/draw_feature_texts.py"


rule correlate_features:
    input:
        unpack(saes.first_pass),
        recipe=plan.trigger(saes.correlate_features),
    output:
        moments=f"{saes.folder}/moments/{{shard}}.parquet",
    log:
        f"{LOGS}/correlate_features/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/correlate_features/{{shard}}.tsv"
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=saes.correlate_features,
    script:
        "../../scripts/correlate_features.py"


rule select_features:
    input:
        unpack(saes.moments),
        recipe=plan.trigger(saes.select_features),
    output:
        correlations=f"{RESULTS}/features/correlations.parquet",
        selection=f"{RESULTS}/features/selection.parquet",
    log:
        f"{LOGS}/select_features.log",
    benchmark:
        f"{WORK}/timings/select_features.tsv"
    conda:
        CONDA
    params:
        recipe=saes.select_features,
    script:
        "../../scripts/select_features.py"


rule activate_features:
    input:
        unpack(saes.second_pass),
        recipe=plan.trigger(saes.activate_features),
    output:
        activations=f"{saes.folder}/activations/{{shard}}.parquet",
    log:
        f"{LOGS}/activate_features/{{shard}}.log",
    benchmark:
        f"{WORK}/timings/activate_features/{{shard}}.tsv"
    conda:
        CONDA
    threads: needs.threads
    resources:
        **needs.model_job,
    params:
        recipe=saes.activate_features,
    script:
        "../../scripts/activate_features.py"


rule join_features:
    input:
        unpack(saes.activations),
        recipe=plan.trigger(saes.join_features),
    output:
        activations=f"{RESULTS}/features/activations.parquet",
        excerpts=f"{RESULTS}/features/excerpts.parquet",
    log:
        f"{LOGS}/join_features.log",
    benchmark:
        f"{WORK}/timings/join_features.tsv"
    conda:
        CONDA
    params:
        recipe=saes.join_features,
    script:
        "../../scripts/join_features.py"
