"""Sampling long video, beside torchcodec taking the same frames."""

import base64
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from measure import CORES, run
from numpy.typing import NDArray
from stage import Row, Setting, fastest
from torchcodec.decoders import VideoDecoder

CASES = [("H.264", "1920x1080", 10), ("HEVC", "1920x1080", 10), ("VP9", "1920x1080", 10), ("H.264", "3840x2160", 60)]
RATE = 25
Frames = dict[int, NDArray[np.uint8]]


def torchcodec(video: Path, numbers: list[int], size: tuple[int, int], decoders: int) -> Frames:
    def take(part: NDArray[np.int64]) -> Frames:
        threads = CORES // decoders
        decoder = VideoDecoder(video, seek_mode="approximate", dimension_order="NHWC", num_ffmpeg_threads=threads)
        return {int(n): cv2.resize(decoder[int(n)].numpy(), size) for n in part}

    with ThreadPoolExecutor(decoders) as pool:
        return {n: f for part in pool.map(take, np.array_split(numbers, decoders)) for n, f in part.items()}


class Sampled(NamedTuple):
    seconds: float
    times: list[float]
    numbers: list[int]  # of the frames in the stacks
    pictures: list[NDArray[np.uint8]]


def ours(setting: Setting, video: Path, *flags: str) -> Sampled:
    runs = (json.loads(run(setting.programs / "sample", *flags, video).output) for _ in range(2))
    best = min(runs, key=lambda r: r["Seconds"])
    pictures = [
        np.frombuffer(base64.b64decode(f["Pix"]), np.uint8).reshape(f["Height"], f["Width"], 3) for f in best["Frames"]
    ]
    numbers = sorted({round(RATE * time) for stack in best["Stacks"] for time in stack})
    return Sampled(best["Seconds"], best["Times"], numbers, pictures)


def peer(video: Path, sampled: Sampled) -> tuple[float, str]:
    """Returns torchcodec's seconds for the same frames, and how many of ours are the frame at the time that we give."""
    height, width, _ = sampled.pictures[0].shape
    # The faster of one decoder on every core, and a decoder on each.
    ways = [fastest(2, partial(torchcodec, video, sampled.numbers, (width, height), n)) for n in (1, CORES)]
    seconds, frames = min(ways, key=lambda way: way[0])
    right = 0
    for time, picture in zip(sampled.times, sampled.pictures, strict=True):
        distances = {n: cv2.norm(frame, picture) for n, frame in frames.items() if abs(n - RATE * time) < 10}
        right += min(distances, key=distances.__getitem__) == round(RATE * time)
    return seconds, f"{right} of {len(sampled.times)} are the frame at their time"


def case_rows(setting: Setting, video: Path, name: str) -> Iterator[Row]:
    even, moved = ours(setting, video), ours(setting, video, "-keys")
    even_seconds, quality = peer(video, even)
    yield Row(f"Sampling {name}", even.seconds, "torchcodec", even_seconds, 1, quality)
    moved_seconds, quality = peer(video, moved)
    yield Row(f"Sampling {name}, at key frames", moved.seconds, "torchcodec, even samples", even_seconds, 2, quality)
    yield Row(f"Sampling {name}, at key frames", moved.seconds, "torchcodec, the same frames", moved_seconds, None, "")


def rows(setting: Setting) -> Iterator[Row]:
    cv2.setNumThreads(1)
    for codec, size, minutes in CASES:
        yield from case_rows(setting, setting.video(codec, size, 60 * minutes), f"{minutes} minutes of {codec}, {size}")
