# Your own texts. `textdim run` reads this file and lays it over the paper's settings, which
# config/paper.yaml shows. `textdim run -n` checks it and runs nothing.
run: mine  # Results go to results/mine/. A new name keeps the earlier results.
convention: textdim  # Or a published method: paper, gptid or token_geometry.

data:
  corpus:
    format: table
    # CSV, TSV, JSON, JSON Lines, Parquet or xlsx; a folder of .txt or .md files with a subfolder
    # per group; or hf://datasets/owner/name.
    path: texts.csv
    # text_column: essay             # Unset, an obvious one is found.
    # id_column: essay_id            # Unset, `id` if there is one, else the row number.
    # group_column: genre            # The groups to compare. Unset, `domain` or `group`.
    # unit_column: author            # Texts that share one are resampled together.
    # numeric_columns: [year, grade] # Correlated with intrinsic dimension.
    # sample: 500                    # Try a subset first.
  # human: {column: label, values: [human]}  # If only some texts are by people.
  groups: []    # Optional sets of groups, such as {name: Fiction, members: [novel, story]}.
  families: []  # The same for the values of a `generator` column.
  # prompts: {format: table, path: prompts.csv}  # For steering: a column named `prompt`.

models:
  main:
    id: FacebookAI/roberta-base  # Swap the model here: any Hugging Face id, or a local folder.
    # window: 256                # Measure long texts in windows of this many tokens, and average.

encoders: [main]  # To compare models, define more above and list them here.
primary: main

filter:
  min_tokens: 150  # Shorter texts keep their rows, but the studies leave them out.

scores:
  linguistics: true  # Cohesion, lexical and syntactic diversity. For English texts.
  literal: false

studies:
  transformations: {texts: 100}
  layers: {texts: 100}
  reading_level: false  # It measures another corpus, OneStopEnglish, and not yours.

compute:
  shards: 4  # Jobs per model. An interrupted run keeps the finished ones.
