# The real data sets, subsampled, with small open models. Laid over config.yaml.
run: small

models:
  smollm: {id: HuggingFaceTB/SmolLM2-135M}
  smollm-instruct: {id: HuggingFaceTB/SmolLM2-135M-Instruct}
  roberta: {id: FacebookAI/roberta-base, dtype: auto}
  distilgpt2: {id: distilbert/distilgpt2}
  gpt2: {id: openai-community/gpt2}

saes:
  smollm18: {model: smollm, block: 18, train: {}}  # None is published for this model.

encoders: [smollm, roberta]
preset: {primary: smollm, corpus: coling, filter_encoders: [smollm, roberta], studies: null}

data:
  corpus: {sample: 1000}

scores:
  literal: false

studies:
  model_size: {models: [distilgpt2, gpt2], texts: 200, min_words: 130}
  transformations: {texts: 200}
  layers: {texts: 200}
  steering: {base: smollm, prompts: 16, per_sign: 2, strengths: [0.25, 0.5, 1], new_tokens: 256}
  temperature:
    base: smollm
    instruct: smollm-instruct
    prompts: 16
    temperatures: [0.2, 0.5, 0.8, 1.2, 2.0]
    new_tokens: 256

compute:
  shards: 4
  threads: 1  # Small models run best side by side, a core each.
