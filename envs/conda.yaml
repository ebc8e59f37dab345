# For `--sdm conda`. textdim itself is not listed: Snakemake appends its own import path to each
# script's, so jobs run the very copy that planned them.
channels:
  - conda-forge
dependencies:
  - python=3.15
  - pip
  - pip:
      - accelerate==1.16.0
      - chardet==7.9.0
      - filelock==4.7.0
      - ftfy==6.3.1
      - httpx2==2.18.5
      - huggingface_hub==2.10.0
      - Jinja2==3.1.6
      - matplotlib==3.11.2
      - numba==0.68.1
      - numpy==2.5.5
      - polars==2.2.0
      - psutil==7.2.2
      - py-rattler==0.30.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - python-calamine==0.12.0
      - PyYAML==6.0.5
      - sae-lens==6.61.10
      - scipy==1.18.1
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
      - spacy==3.8.21
      - tabulate==0.10.0
      - threadpoolctl==3.8.0
      - torch==2.16.0
      - tqdm==4.70.2
      - transformers==5.27.1
      - xlsxwriter==3.3.8
