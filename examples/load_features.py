"""Loads a folder that `actionrec extract` wrote, into NumPy or as a PyTorch Dataset.

python load_features.py features frames.pool5
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray


def finished_videos(folder: Path) -> list[dict[str, Any]]:
    """The manifest also lists the videos that failed, which have no files."""
    records = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    return [record for record in records if record.get("files")]


def load_descriptors(folder: Path, stream: str) -> tuple[NDArray[np.float32], list[str]]:
    """One pooled row for each video, and its label: ready for scikit-learn."""
    videos = finished_videos(folder)
    rows = [np.load(folder / video["name"] / f"{stream}.descriptor.npy") for video in videos]
    return np.stack(rows), [video.get("label", "") for video in videos]


class Features(torch.utils.data.Dataset):  # type: ignore[misc]
    """Gives a video's features, of shape (samples, features), and the number of its class."""

    def __init__(self, folder: Path, stream: str) -> None:
        videos = finished_videos(folder)
        self.classes = sorted({video.get("label", "") for video in videos})
        self.items = [(folder / v["name"] / f"{stream}.npy", self.classes.index(v.get("label", ""))) for v in videos]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        path, label = self.items[index]
        return torch.from_numpy(np.load(path)), label


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    descriptors, labels = load_descriptors(Path(sys.argv[1]), sys.argv[2])
    print("descriptors", descriptors.shape, "of", len(set(labels)), "classes")
    features, classes = next(iter(torch.utils.data.DataLoader(Features(Path(sys.argv[1]), sys.argv[2]), batch_size=8)))
    print("a batch", tuple(features.shape), classes.tolist())
