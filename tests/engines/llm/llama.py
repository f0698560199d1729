"""A real `llama-server` on loopback, with the smallest chat model that is easy to get."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx2
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def llama_server(program, folder, *flags):
    """Yields its base URL."""
    weights = _convert(folder / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", str(port), *flags]
    log = folder / "server.log"
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            deadline = time.monotonic() + 300
            while not _is_ready(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


def _convert(path):
    """llama.cpp's own converter would need PyTorch."""
    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))
    config = json.loads((source / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if one in special else kinds.NORMAL for one in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in _tensors(source / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs rotary dimensions otherwise.
            values = (
                values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        values = values.astype(np.float16) if values.ndim == 2 else values
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _tensors(path):
    """They are bfloat16, which NumPy lacks: the upper half of a float32."""
    raw = np.memmap(path, np.uint8, "r")
    start = 8 + int(raw[:8].view("<u8")[0])
    for name, about in json.loads(raw[8:start].tobytes()).items():
        if name != "__metadata__":
            halves = raw[start:][slice(*about["data_offsets"])].view("<u2")
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(about["shape"])
