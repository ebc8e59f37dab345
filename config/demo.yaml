# A shipped sample of model-written texts, which is no evidence about the paper. It downloads the
# small models and no data set. Laid over config.yaml.
run: demo
convention: paper
estimators: {reruns: 30}

models:
  smollm: {id: HuggingFaceTB/SmolLM2-135M, dump: true}
  smollm-instruct: {id: HuggingFaceTB/SmolLM2-135M-Instruct}
  roberta: {id: FacebookAI/roberta-base, dtype: auto, dump: true}
  distilgpt2: {id: distilbert/distilgpt2, dump: true}
  gpt2: {id: openai-community/gpt2, dump: true}

saes:
  smollm18: {model: smollm, block: 18, train: {width: 1024, active: 48, steps: 300}}

encoders: [smollm, roberta]
preset: {primary: smollm, corpus: table, filter_encoders: [smollm, roberta], studies: null}

data:
  model_written: true
  corpus: {format: table, path: config/demo/texts.jsonl}
  levels: {format: table, path: config/demo/levels.jsonl}
  prompts: {format: table, path: config/demo/prompts.jsonl}
  human: {values: [model-written]}  # The well-formed texts stand in for human ones.
  groups:
    - {name: Science & Tech, members: [abstract, clinical, technical]}
    - {name: News & Info, members: [news, encyclopedia, briefing]}
    - {name: Opinion & Forum, members: [forum, review, story]}

scores:
  literal: false

studies:
  model_size: {models: [distilgpt2, gpt2], texts: 18}
  transformations: {texts: 6}
  layers: {texts: 9, layers: 5}
  features: {per_sign: 3, reference_texts: 24}
  steering: {base: smollm, prompts: 5, per_sign: 1, strengths: [0.5, 1], new_tokens: 200}
  temperature:
    base: smollm
    instruct: smollm-instruct
    prompts: 5
    temperatures: [0.2, 0.8, 1.4]
    new_tokens: 200

compute:
  shards: 1
  threads: 1
