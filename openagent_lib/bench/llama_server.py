"""Serve a Llama model with llama.cpp, on this machine alone, for as long as a trial lasts."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import gguf
import torch

from openagent_lib.errors import Failure

_HOST = "127.0.0.1"


@contextmanager
def served(
    model: Any, tokenizer: Any, slots: int, tokens_a_slot: int
) -> Iterator[Callable[[list[list[int]], int], list[list[int]]]]:
    kind, port = "f32" if model.dtype == torch.float32 else "bf16", _free_port()
    opener = build_opener(ProxyHandler({}))

    def ask(path: str, body: object = None) -> Any:
        data = json.dumps(body).encode() if body else None
        request = Request(f"http://{_HOST}:{port}/{path}", data)
        request.add_header("Content-Type", "application/json")
        with opener.open(request) as response:
            return json.load(response)

    def complete(texts: list[list[int]], limit: int) -> list[list[int]]:
        options = {"n_predict": limit, "temperature": 0, "top_k": 1, "return_tokens": True}
        with ThreadPoolExecutor(slots) as pool:
            replies = pool.map(lambda text: ask("completion", {"prompt": text} | options), texts)
            return [reply["tokens"] for reply in replies]

    with TemporaryDirectory() as folder:
        weights, log = Path(folder) / "model.gguf", Path(folder) / "log"
        _write_gguf(model, tokenizer, kind, weights)
        options = {
            "--model": weights, "--host": _HOST, "--port": port, "--log-file": log,
            "--threads": torch.get_num_threads(), "--parallel": slots,
            "--ctx-size": slots * tokens_a_slot, "--cache-type-k": kind, "--cache-type-v": kind,
        }  # fmt: skip
        command = ["llama-server", *(str(word) for pair in options.items() for word in pair)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdout=quiet, stderr=quiet) as server:
            try:
                while not _answers(ask):
                    if server.poll() is not None:
                        said = log.read_text(errors="replace")[-500:] if log.exists() else ""
                        raise Failure(f"llama-server did not start. {said}")
                    time.sleep(0.2)
                yield complete
            finally:
                server.kill()


def _answers(ask: Callable[[str], Any]) -> bool:
    try:
        return bool(ask("health"))
    except OSError:
        return False


def _free_port() -> int:
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def _write_gguf(model: Any, tokenizer: Any, kind: str, path: Path) -> None:
    """llama.cpp's packages come without its converter."""
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])

    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(config.vocab_size)))
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_eos_token_id(tokenizer.eos_token_id)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbours, and transformers the two halves of a head.
            weight = (
                weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
            )
        stored = gguf.GGMLQuantizationType[kind.upper() if weight.dim() > 1 else "F32"]
        values = gguf.quantize(weight.detach().float().cpu().numpy(), stored)
        writer.add_tensor(str(names.get_name(name, [".weight"])), values, raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
