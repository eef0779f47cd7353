"""X-CLIP as people run it today. Usage: peer_labels.py PRECISION THREADS LABELS VIDEO...

It prints each video's best label, and then the seconds that the videos took, without starting up.
"""

import sys
import time

import cv2
import numpy as np
import torch
from transformers import AutoTokenizer, XCLIPModel

NAME = "microsoft/xclip-base-patch32"


def window(video: str) -> torch.Tensor:
    capture, frames = cv2.VideoCapture(video), []
    wanted = [int((i + 0.5) / 8 * capture.get(cv2.CAP_PROP_FRAME_COUNT)) for i in range(8)]
    for i in range(wanted[-1] + 1):
        if capture.grab() and i in wanted:
            frames += [cv2.resize(capture.retrieve()[1], (224, 224))[..., ::-1]] * wanted.count(i)
    pixels = torch.from_numpy(np.array(frames)).float()
    return ((pixels - torch.tensor([123.675, 116.28, 103.53])) / torch.tensor([58.395, 57.12, 57.375])).permute(
        0, 3, 1, 2
    )


def main() -> None:
    precision, labels, videos = getattr(torch, sys.argv[1]), sys.argv[3].split(","), sys.argv[4:]
    torch.set_num_threads(int(sys.argv[2]))
    cv2.setNumThreads(1)
    model = XCLIPModel.from_pretrained(NAME, dtype=precision, local_files_only=True).eval()
    tokens = AutoTokenizer.from_pretrained(NAME, local_files_only=True)(labels, padding=True, return_tensors="pt")
    with torch.inference_mode():
        texts = model.text_projection(model.text_model(**tokens).pooler_output)
        start = time.perf_counter()
        for video in videos:
            frames = model.visual_projection(model.vision_model(window(video).to(precision)).pooler_output)
            print(labels[torch.cosine_similarity(model.mit(frames[None]).pooler_output, texts).argmax()])
        print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
