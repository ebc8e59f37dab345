"""Random-weight models of the real architectures, and texts to feed them."""

import random
from copy import deepcopy

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

CONSONANTS = "bcdfghjklmnpqrstvwxz"
WORDS = [first + second for first in CONSONANTS for second in "aeiouyAEIO"]
# Every word is one token, with or without the space (Ġ) before it.
MERGES = [
    *(("Ġ", letter) for letter in CONSONANTS),
    *((space + word[0], word[1]) for space in ("Ġ", "") for word in WORDS),
]
SPECIAL = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
TOKENS = [*SPECIAL.values(), *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, MERGES)]
SIZES = {
    "vocab_size": len(TOKENS),
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "initializer_range": 0.3,
    "bos_token_id": 0,
    "pad_token_id": 1,
    "eos_token_id": 2,
}
LLAMA_LIKE = SIZES | {"intermediate_size": 64, "num_key_value_heads": 2}
ARCHITECTURES = {
    # Caps this low make a missing cap visible in a tiny model.
    "gemma2": (
        "Gemma2ForCausalLM",
        LLAMA_LIKE
        | {"head_dim": 16, "attn_logit_softcapping": 0.5, "final_logit_softcapping": 2.0},
        "<s> $A",
    ),
    "qwen2": ("Qwen2ForCausalLM", LLAMA_LIKE, "$A"),
    "qwen3": ("Qwen3ForCausalLM", LLAMA_LIKE | {"head_dim": 16}, "$A"),
    "llama": ("LlamaForCausalLM", LLAMA_LIKE, "$A"),
    "granite": ("GraniteForCausalLM", LLAMA_LIKE | {"logits_scaling": 4.0}, "$A"),
    "gpt2": ("GPT2LMHeadModel", SIZES | {"n_positions": 256}, "$A"),
    "opt": ("OPTForCausalLM", SIZES | {"ffn_dim": 64, "word_embed_proj_dim": 16}, "<s> $A"),
    "roberta": (
        "RobertaForMaskedLM",
        SIZES | {"intermediate_size": 64, "max_position_embeddings": 258},
        "<s> $A </s>",
    ),
    "t5": (
        "T5ForConditionalGeneration",
        {
            "vocab_size": len(TOKENS),
            "d_model": 32,
            "d_ff": 64,
            "d_kv": 8,
            "num_layers": 3,
            "num_heads": 4,
        },
        "$A </s>",
    ),
}
BOS, BOS_AND_EOS = "<s> $A", "<s> $A </s>"
BERT_LIKE = SIZES | {"intermediate_size": 64}
GEMMA_LIKE = LLAMA_LIKE | {"head_dim": 16, "sliding_window": 16}
MIXED_LAYERS = {"layer_types": ["sliding_attention", "full_attention", "full_attention"]}
PER_LAYER_INPUTS = {"vocab_size_per_layer_input": len(TOKENS), "hidden_size_per_layer_input": 8}
GEMMA4 = GEMMA_LIKE | MIXED_LAYERS | PER_LAYER_INPUTS | {"global_head_dim": 16}
LLAMA4 = LLAMA_LIKE | {"head_dim": 8, "intermediate_size_mlp": 64, "num_local_experts": 4}
MULTIMODAL_ROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
QWEN3_5 = LLAMA_LIKE | {
    "head_dim": 32,
    "layer_types": ["linear_attention", "full_attention", "linear_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
    "rope_parameters": MULTIMODAL_ROPE,
}
# As deep as the text model, so that a search for the text model's blocks can find the wrong ones.
VISION = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "image_size": 28,
    "patch_size": 14,
}
QWEN_VISION = {"depth": 3, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
BART_LIKE = {
    "vocab_size": len(TOKENS),
    "d_model": 32,
    "encoder_layers": 3,
    "decoder_layers": 2,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
    "init_std": 0.3,
}
FUNNEL = {"vocab_size": len(TOKENS), "d_model": 32, "n_head": 4, "d_head": 8, "d_inner": 64}
OTHER_ARCHITECTURES = {
    "mistral": ("MistralForCausalLM", GEMMA_LIKE, BOS),
    "mixtral": ("MixtralForCausalLM", LLAMA_LIKE | {"num_local_experts": 4}, BOS),
    "gpt_oss": ("GptOssForCausalLM", GEMMA_LIKE | {"num_local_experts": 4}, "$A"),
    "gpt_neox": ("GPTNeoXForCausalLM", BERT_LIKE, "$A"),
    "bloom": ("BloomForCausalLM", SIZES, "$A"),
    "falcon": ("FalconForCausalLM", SIZES, "$A"),
    "cohere": ("CohereForCausalLM", LLAMA_LIKE, BOS),
    "phi3_longrope": (
        "Phi3ForCausalLM",
        LLAMA_LIKE
        | {
            "original_max_position_embeddings": 56,
            "rope_parameters": {
                "rope_type": "longrope",
                "short_factor": [1.0] * 4,
                "long_factor": [4.0] * 4,
            },
        },
        "$A",
    ),
    "mamba": ("MambaForCausalLM", SIZES | {"state_size": 4}, "$A"),
    "mamba2": (
        "Mamba2ForCausalLM",
        SIZES | {"state_size": 4, "num_heads": 4, "head_dim": 16, "n_groups": 1, "chunk_size": 16},
        "$A",
    ),
    "rwkv": ("RwkvForCausalLM", SIZES, "$A"),
    "openai_gpt": ("OpenAIGPTLMHeadModel", SIZES, "$A"),
    "roberta_decoder": ("RobertaForCausalLM", BERT_LIKE | {"is_decoder": True}, BOS),
    "gemma3_text": ("Gemma3ForCausalLM", GEMMA_LIKE | MIXED_LAYERS, BOS),
    "gemma3n_text": (
        "Gemma3nForCausalLM",
        GEMMA_LIKE
        | MIXED_LAYERS
        | PER_LAYER_INPUTS
        | {"num_kv_shared_layers": 0, "laurel_rank": 4, "activation_sparsity_pattern": [0.0] * 3},
        BOS,
    ),
    "llama4_text": ("Llama4ForCausalLM", LLAMA4, BOS),
    "gemma3": (
        "Gemma3ForConditionalGeneration",
        {"text_config": GEMMA_LIKE, "vision_config": VISION, "mm_tokens_per_image": 4},
        BOS,
    ),
    "gemma4": ("Gemma4ForConditionalGeneration", {"text_config": GEMMA4}, BOS),
    "llama4": (
        "Llama4ForConditionalGeneration",
        {
            "text_config": LLAMA4,
            "vision_config": VISION
            | dict.fromkeys(
                ["vision_output_dim", "projector_input_dim", "projector_output_dim"], 8
            ),
        },
        BOS,
    ),
    "llava": (
        "LlavaForConditionalGeneration",
        {"text_config": LLAMA_LIKE, "vision_config": VISION},
        BOS,
    ),
    "mistral3": (
        "Mistral3ForConditionalGeneration",
        {"text_config": LLAMA_LIKE | {"head_dim": 8}, "vision_config": VISION},
        BOS,
    ),
    "qwen2_5_vl": (
        "Qwen2_5_VLForConditionalGeneration",
        {
            "text_config": LLAMA_LIKE | {"rope_parameters": MULTIMODAL_ROPE},
            "vision_config": QWEN_VISION | {"out_hidden_size": 32},
        },
        "$A",
    ),
    "qwen3_5": (
        "Qwen3_5ForConditionalGeneration",
        {"text_config": QWEN3_5, "vision_config": QWEN_VISION | {"out_hidden_size": 32}},
        "$A",
    ),
    "llama_headless": ("LlamaModel", LLAMA_LIKE, "$A"),
    "llama_bidirectional": ("LlamaForCausalLM", LLAMA_LIKE | {"is_causal": False}, "$A"),
    "gemma3_bidirectional": (
        "Gemma3ForCausalLM",
        GEMMA_LIKE | MIXED_LAYERS | {"use_bidirectional_attention": True},
        BOS,
    ),
    "bert": ("BertForMaskedLM", BERT_LIKE, BOS_AND_EOS),
    "albert": ("AlbertForMaskedLM", BERT_LIKE | {"embedding_size": 16}, BOS_AND_EOS),
    "deberta_v2": ("DebertaV2ForMaskedLM", BERT_LIKE, BOS_AND_EOS),
    "distilbert": ("DistilBertForMaskedLM", SIZES | {"hidden_dim": 64}, BOS_AND_EOS),
    "modernbert": (
        "ModernBertForMaskedLM",
        BERT_LIKE | {"local_attention": 16, "cls_token_id": 0, "sep_token_id": 2},
        BOS_AND_EOS,
    ),
    "longformer": ("LongformerForMaskedLM", BERT_LIKE | {"attention_window": 16}, BOS_AND_EOS),
    "xlnet": ("XLNetLMHeadModel", FUNNEL | {"n_layer": 3, "initializer_range": 0.3}, "$A </s>"),
    "fnet": ("FNetForMaskedLM", BERT_LIKE, BOS_AND_EOS),
    "convbert": ("ConvBertForMaskedLM", BERT_LIKE | {"embedding_size": 32}, BOS_AND_EOS),
    # Inputs of over 56 tokens get block-sparse attention, and shorter ones full attention.
    "big_bird": (
        "BigBirdForMaskedLM",
        BERT_LIKE | {"block_size": 8, "num_random_blocks": 1, "sep_token_id": 2},
        BOS_AND_EOS,
    ),
    "funnel": ("FunnelForMaskedLM", FUNNEL | {"block_sizes": [1, 2]}, BOS_AND_EOS),
    "dpr_context": ("DPRContextEncoder", BERT_LIKE, BOS_AND_EOS),
    "dpr_question": ("DPRQuestionEncoder", BERT_LIKE, BOS_AND_EOS),
    "t5_encoder": ("T5EncoderModel", ARCHITECTURES["t5"][1], "$A </s>"),
    "bart": ("BartForConditionalGeneration", BART_LIKE, BOS_AND_EOS),
    "t5gemma": (
        "T5GemmaForConditionalGeneration",
        {
            "encoder": GEMMA_LIKE,
            "decoder": GEMMA_LIKE | {"num_hidden_layers": 2},
            "vocab_size": len(TOKENS),
        },
        "$A </s>",
    ),
    "funnel_base": ("FunnelBaseModel", FUNNEL | {"block_sizes": [1, 2]}, BOS_AND_EOS),
    "clip": ("CLIPModel", {"text_config": BERT_LIKE, "vision_config": VISION}, BOS_AND_EOS),
    "vit": ("ViTModel", VISION, "$A"),
    "whisper": ("WhisperForConditionalGeneration", BART_LIKE | {"pad_token_id": 1}, "$A"),
}


def save_tiny_model(architecture, directory, seed=0, **changes):
    class_name, sizes, template = (ARCHITECTURES | OTHER_ARCHITECTURES)[architecture]
    network_class = getattr(transformers, class_name)
    torch.manual_seed(seed)
    config = network_class.config_class(**deepcopy(sizes) | changes)
    network_class(config).save_pretrained(directory)
    build_tokenizer(template).save_pretrained(directory)
    return directory


def build_tokenizer(template):
    tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(TOKENS)}, MERGES))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=template, special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL)


def random_text(length, seed=0, vocabulary=200):
    return " ".join(random.Random(f"{seed} {length}").choices(WORDS[:vocabulary], k=length))
