"""A model's architecture with random weights: as slow and as large as the real one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from openagent_lib.files import DATA

ARCHITECTURES: dict[str, dict[str, Any]] = yaml.safe_load(
    (DATA / "architectures.yaml").read_bytes()
)
_CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_ENTRIES = 800  # With so few, the sandbox's texts take about as many tokens as with a real one.


def save_random_model(name: str, texts: Sequence[str], folder: Path) -> None:
    """Of a model whose shape we do not ship, the configuration and the tokenizer are fetched."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
    from transformers.utils import logging

    from openagent_lib.models.loading import device, loading_errors

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if name in ARCHITECTURES:
        tokenizer = stand_in_tokenizer(texts)
        config = AutoConfig.for_model(**ARCHITECTURES[name], eos_token_id=tokenizer.eos_token_id)
    else:
        with loading_errors(name):
            config = AutoConfig.from_pretrained(name)
            tokenizer = AutoTokenizer.from_pretrained(name)
    with torch.device(device()):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)  # type: ignore[no-untyped-call]
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def stand_in_tokenizer(texts: Sequence[str]) -> Any:
    """It splits text by Qwen's rules, and has learnt its merges from `texts`."""
    from transformers import Qwen2Tokenizer

    marks = ["<|im_start|>", "<|im_end|>"]
    tokenizer = Qwen2Tokenizer().train_new_from_iterator(  # type: ignore[no-untyped-call]
        [texts], _ENTRIES, new_special_tokens=marks, show_progress=False
    )
    tokenizer.eos_token, tokenizer.chat_template = marks[1], _CHATML
    return tokenizer
