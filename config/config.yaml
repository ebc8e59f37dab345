# The paper: its data sets and models. Other configs are laid over this one: mappings merge, and
# lists and plain values replace. docs/config.md lists every key with its default.
run: paper

# Definitions. A model runs only if a setting below names it. `id` is a hub id or a local folder.
models:
  gemma: {id: google/gemma-2-2b}  # Gated: accept its licence and set HF_TOKEN.
  gemma-it: {id: google/gemma-2-2b-it}  # Gated too.
  qwen: {id: Qwen/Qwen2.5-1.5B}
  roberta: {id: FacebookAI/roberta-base, dtype: float32}
  qwen3-0_6b: {id: Qwen/Qwen3-0.6B-Base}
  qwen3-1_7b: {id: Qwen/Qwen3-1.7B-Base}
  qwen3-4b: {id: Qwen/Qwen3-4B-Base}
  qwen3-8b: {id: Qwen/Qwen3-8B-Base}
  qwen3-8b-instruct: {id: Qwen/Qwen3-8B}
  qwen3-14b: {id: Qwen/Qwen3-14B-Base}
  qwen3-32b: {id: Qwen/Qwen3-32B}  # Post-trained: no base model of this size is public.

# Sparse autoencoders. The primary model's are used. `features` gives the paper's Table 1: index, r.
saes:
  gemma16:
    model: gemma
    release: gemma-scope-2b-pt-res-canonical
    id: layer_16/width_16k/canonical
    features: {5984: -0.30, 14485: -0.36, 2433: -0.35, 8104: -0.33, 5159: -0.34,
               15275: 0.36, 5228: 0.33, 6978: 0.36, 9868: 0.37, 1693: 0.37}
  gemma24:
    model: gemma
    release: gemma-scope-2b-pt-res-canonical
    id: layer_24/width_16k/canonical
    features: {15879: -0.31, 4610: 0.36}
  gemma25:
    model: gemma
    release: gemma-scope-2b-pt-res-canonical
    id: layer_25/width_16k/canonical
    features: {2409: -0.43, 14085: 0.40}

encoders: [gemma, qwen, roberta]  # Each measures the whole corpus.
# `primary` counts tokens for the filter and serves the one-model studies. Unless you set it, it is
# the preset's below, or the first encoder if you swap that one out.

data:
  # Each data set is downloaded, unless you give it a local `path`.
  corpus: {format: coling}
  levels: {format: onestopenglish}
  prompts: {format: raid}

  # The paper's C.2. hswag, roct and open_qa belong to no group.
  groups:
    - name: Science & Tech
      members: [pubmed, arxiv, medicine, sci_gen, wiki_csai]
    - name: News & Info
      members: [squad, dialogsum, wikipedia, tldr, cnn, peerread, xsum]
    - name: Opinion & Forum
      members: [outfox, reddit_eli5, reddit, finance, wikihow, yelp, eli5, imdb, cmv, wp]

  # The paper's Table 6.
  families:
    - {name: Human, members: [human]}
    - {name: GPT-4(o), members: [gpt4, gpt4o]}
    - name: GPT-3/3.5
      members: [gpt-35, gpt-3.5-turbo, davinci, text-davinci-002, text-davinci-003]
    - {name: LLaMA 1/3, members: [7B, 13B, 30B, 65B, llama3-8b, llama3-70b]}
    - {name: Cohere, members: [cohere]}
    - {name: Mixtral, members: [mixtral-8x7b]}
    - {name: Bloom/BloomZ, members: [bloom_7b, bloomz]}
    - {name: Gemma, members: [gemma-7b-it, gemma2-9b-it]}
    - name: OPT
      members: [opt_125m, opt_350m, opt_1.3b, opt_2.7b, opt_6.7b, opt_13b, opt_30b, opt_iml_30b,
                opt_iml_max_1.3b]
    - {name: GPT-J/NeoX, members: [gpt_j, gpt_neox]}
    - {name: Dolly, members: [dolly, dolly-v2-12b]}
    - {name: GLM, members: [GLM130B]}
    - name: Flan-T5/T0
      members: [flan_t5_small, flan_t5_base, flan_t5_large, flan_t5_xl, flan_t5_xxl, t0_3b, t0_11b]

# On COLING, `convention` is `paper` unless you set it: the definitions of the authors' code, with
# 30 reruns of PHD in place of their 3. On any other corpus it is `textdim`.
scores:
  literal: true  # Also store the estimates at the authors' 3 reruns.

# The paper's further models. With another primary model or corpus none of this holds, and a study
# is skipped until you name its models under `studies`. Keys that you set there always win.
preset:
  primary: gemma
  corpus: coling
  filter_encoders: [gemma, qwen, roberta]  # PHD must lie in the range under each of these.
  studies:
    model_size:
      models: [qwen3-0_6b, qwen3-1_7b, qwen3-4b, qwen3-8b, qwen3-14b, qwen3-32b]
      texts: null  # Every human text.
      min_words: 0
    steering: {base: gemma, instruct: gemma-it, prompts: 100}
    temperature: {base: qwen3-8b, instruct: qwen3-8b-instruct, prompts: 1000}

# `name: false` switches a study off.
studies:
  steering:
    domains: [abstracts, books, news, reddit, wiki]

compute:
  shards: 64
