"""`actionrec extract` and `actionrec flow` beside their peers."""

import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from inference import cosine, export, images, module
from measure import CORES, ROOT, ffmpeg, observe, run
from stage import Row, Setting, fastest


def extract(setting: Setting, work: str, videos: Path, samples: int, kinds: list[str]) -> Iterator[Row]:
    """The peer makes the two networks' features, and nothing else. Its start-up is not counted, and ours is."""
    ours, theirs = setting.scratch / "ours", setting.scratch / "theirs"
    flags = ["--samples", str(samples), "--motion", "none"]
    seconds, busy, memory = observe(setting.binary, "extract", videos, "--out", ours, *flags)
    for kind in kinds:
        suffix, target = {"float": (".onnx", 2.5), "8-bit": (".int8.onnx", 1.4)}[kind]
        graphs = [setting.scratch / f"{name}{suffix}" for name in ("resnet50", "resnet18")]
        peer = run(sys.executable, ROOT / "bench/peer_fast.py", *graphs, str(samples), videos, theirs)
        names = [path.relative_to(theirs) for path in theirs.rglob("frames.pool5.npy")][:50]
        a, b = (np.concatenate([np.load(folder / name) for name in names]) for folder in (ours, theirs))
        quality = f"cosine of frames' features {cosine(a, b):.3f}; cores {busy:.0%} busy, {max(memory):.0f} MB"
        yield Row(f"`extract`, {work}", seconds, f"DIS, ONNX Runtime, {kind}", float(peer.output), target, quality)
        shutil.rmtree(theirs)
    shutil.rmtree(ours)
    if samples > 1:
        seconds = run(
            setting.binary, "extract", videos, "--out", ours, "--preset", "action", "--motion", "none"
        ).seconds
        name = f"DIS, ONNX Runtime, {kind}"
        yield Row(f"`extract --preset action`, {work}", seconds, name, float(peer.output), 2.5, "other features")
        shutil.rmtree(ours)


def copies(video: Path, count: int, folder: Path) -> Path:
    for i in range(count):
        (folder / str(i // 100)).mkdir(parents=True, exist_ok=True)
        shutil.copy(video, folder / str(i // 100) / f"{i}.mp4")
    return folder


def opencv_flow(video: Path, folder: Path) -> None:
    """Writes the JPEGs that denseflow would, with a pair for each core."""
    capture, frames = cv2.VideoCapture(str(video)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    folder.mkdir(parents=True)

    def write(i: int) -> None:
        field = cv2.optflow.DualTVL1OpticalFlow_create().calc(frames[i], frames[i + 1], None)
        grey = np.rint(255 * (field.clip(-20, 20) + 20) / 40).astype(np.uint8)
        for axis, name in enumerate("xy"):
            cv2.imwrite(str(folder / f"flow_{name}_{i:05}.jpg"), grey[..., axis])

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(write, range(len(frames) - 1)))


def flow(setting: Setting) -> Iterator[Row]:
    clip, scratch = min(setting.originals, key=lambda path: path.stat().st_size), setting.scratch
    cv2.setNumThreads(1)
    peer_seconds, _ = fastest(1, lambda: opencv_flow(clip, scratch / "peer" / clip.stem))
    names = sorted(path.relative_to(scratch / "peer") for path in scratch.glob("peer/*/*"))

    def pixels(folder: str) -> np.ndarray:
        return np.array([cv2.imread(str(scratch / folder / name), cv2.IMREAD_GRAYSCALE) for name in names], np.int16)

    for preset in ("opencv", "fast"):
        seconds = run(setting.binary, "flow", clip, "--out", scratch / preset, "--preset", preset).seconds
        quality = f"{(np.abs(pixels(preset) - pixels('peer')) <= 1).mean():.1%} within one grey level"
        work = f"`flow --preset {preset}`, {len(names) // 2} pairs to JPEG"
        yield Row(work, seconds, "OpenCV, a pair on each core", peer_seconds, None, quality)


def rows(setting: Setting) -> Iterator[Row]:
    scratch = setting.scratch
    for name in ("resnet50", "resnet18"):
        export(module(setting, name), images(setting), scratch / name)
    run(setting.binary, "classify", setting.originals[0])
    clips = setting.data / "ucf20/Lunges"
    yield from extract(setting, f"{len(list(clips.iterdir()))} clips of ucf20", clips, 25, ["float", "8-bit"])
    hd = copies(setting.video("H.264", "1280x720", 10), 12, scratch / "hd")
    yield from extract(setting, "12 clips of 10 s at 720p", hd, 25, ["float", "8-bit"])
    ffmpeg("-i", setting.originals[0], "-s", "160x120", "-frames:v", "6", scratch / "tiny.mp4")
    tiny = copies(scratch / "tiny.mp4", 10_000, scratch / "tiny")
    yield from extract(setting, "10,000 videos of one sample", tiny, 1, ["8-bit"])
    yield from flow(setting)
