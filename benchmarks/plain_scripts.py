"""What `end_to_end.py` compares with: python plain_scripts.py forward|usual TEXTS MODEL DTYPE."""

import sys

import polars as pl
import torch
import transformers


def forward(texts, network, tokenizer, limit):
    """The floor: batches of like length, and logits if the model has them."""
    rows = sorted(tokenizer(texts, truncation=True, max_length=limit)["input_ids"], key=len)
    while rows:
        batch = [rows.pop() for _ in range(min(max(1024 // len(rows[-1]), 1), len(rows)))]
        network(**tokenizer.pad({"input_ids": batch}, return_tensors="pt"))


def usual(texts, network, tokenizer, limit):
    """One text at a time, then scikit-dimension."""
    from peers import scikit_dimension

    for text in texts:
        inputs = tokenizer(text, truncation=True, max_length=limit, return_tensors="pt")
        cloud = network(**inputs, output_hidden_states=True).hidden_states[-1][0, 1:-1]
        if len(cloud) >= 47:
            scikit_dimension([cloud.numpy()])


def main(way, file, model, dtype):
    config = transformers.AutoConfig.from_pretrained(model)
    causal = config.architectures[0].endswith(("CausalLM", "LMHeadModel"))
    kind = transformers.AutoModelForCausalLM if causal else transformers.AutoModel
    network = kind.from_pretrained(model, dtype=getattr(torch, dtype), use_kernels=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    texts = [" ".join(text.split()) for text in pl.read_parquet(file)["text"]]
    with torch.inference_mode():
        work = {"forward": forward, "usual": usual}[way]
        work(texts, network, tokenizer, min(tokenizer.model_max_length, 2048))


if __name__ == "__main__":
    main(*sys.argv[1:])
