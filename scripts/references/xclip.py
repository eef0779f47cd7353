"""Hugging Face's tokens, and the logits of its X-CLIP."""

import json
from pathlib import Path

import torch
from files import save
from networks import seeded
from transformers import AutoTokenizer, XCLIPModel

NAME = "microsoft/xclip-base-patch32"
LABELS = ["juggling", "push ups", "walking a dog", "Playing the violin, badly"]
ODD = [
    "It's  a DOG's\tlife, we'll 'see'",
    "cafe\u0301 CRÊPE naïve İstanbul ΟΔΟΣ straße",
    "100m sprint 4x400 ½ ②",
    "打太极拳 бег مشي",
    "🤸 🤸‍♀️ !!!??? a_b-c (d)",
    "no\u00a0break\u200bzero",
    "x<|endoftext|>y",
    "<|startoftext|> supercalifragilisticexpialidocious aaaaaaaaaaaaaaaa",
]


def xclip() -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(NAME), XCLIPModel.from_pretrained(NAME).eval()
    texts = LABELS + ODD + Path("models/kinetics400.txt").read_text().splitlines()
    tokens = {text: tokenizer(text).input_ids for text in texts}
    Path("internal/zeroshot/testdata/tokens.json").write_text(json.dumps(tokens) + "\n")

    # Blocks of 16 px, since pure noise looks the same to the network in every frame.
    pixels = 2 * seeded("frames", [1, 8, 3, 14, 14]).repeat_interleave(16, -1).repeat_interleave(16, -2)
    tokens = tokenizer(LABELS, padding=True, return_tensors="pt")
    with torch.no_grad():
        whole = model(**tokens, pixel_values=pixels)
        plain = torch.cosine_similarity(
            whole.video_embeds, model.text_projection(whole.text_model_output.pooler_output)
        )
        arrays = {
            "frames": whole.vision_model_output.pooler_output,
            "logits": whole.logits_per_video,
            "plain logits": model.logit_scale.exp() * plain,
        }
    save("internal/zeroshot/testdata/xclip.safetensors", {name: array.numpy() for name, array in arrays.items()})
