"""Fetches a SmolLM2 model and writes it for llama-server: make_gguf.py MODEL FILE."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


def tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """They are bfloat16, which numpy lacks: the upper half of a float32."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, tensor in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            first, last = tensor["data_offsets"]
            halves = data[start + first : start + last].view(np.uint16)
            yield (
                name,
                (halves.astype(np.uint32) << 16)
                .view(np.float32)
                .reshape(tensor["shape"]),
            )


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, special = (
        tokenizer["model"]["vocab"],
        {token["content"] for token in tokenizer["added_tokens"]},
    )
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [
            gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL
            for it in tokens
        ]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)


def main(model: str, target: Path) -> None:
    folder = Path(snapshot_download(model, allow_patterns=FILES))
    config = json.loads((folder / "config.json").read_text())
    heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    staged = target.with_suffix(".part")
    writer = gguf.GGUFWriter(staged, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(folder / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where the original pairs a head's two halves.
            weights = (
                weights.reshape(count, 2, -1, weights.shape[1])
                .swapaxes(1, 2)
                .reshape(weights.shape)
            )
        kind = (
            gguf.GGMLQuantizationType.Q8_0
            if weights.ndim == 2
            else gguf.GGMLQuantizationType.F32
        )
        theirs = names.get_name(name, try_suffixes=[".weight"]) or name
        writer.add_tensor(theirs, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    staged.rename(target)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
