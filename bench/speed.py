"""`actionrec classify` beside bench/peer.py, as whole processes with warm caches, and its start-up."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, Run, ffmpeg, median_run, run
from stage import Row, Setting, fastest

PEER = "OpenCV's TV-L1, PyTorch"
CLASSIC = ROOT / "models/classic.model"
CASES = [("H.264", "160x120", 1), ("HEVC", "1920x1080", 10), ("VP9", "3840x2160", 5), ("H.264", "1920x1080", 3600)]


def beside_peer(binary: Path, work: str, clips: list[Path], target: float | None) -> Row:
    """Takes the clip whose speed-up is the median. The peer keeps the classic recipe."""
    weights = [
        line.split(": ", 1)[1] for line in run(binary, "models", "pull", "resnet50", "resnet18").output.splitlines()
    ]
    command = [sys.executable, str(ROOT / "bench/peer.py"), str(CLASSIC), *weights]
    run(*command)
    pairs: list[tuple[Run, Run]] = [
        (median_run(5, binary, "classify", "--json", "--no-reject", clip), run(*command, clip)) for clip in clips
    ]
    same = sum(json.loads(ours.output)["label"] == peer.output for ours, peer in pairs)
    ours, peer = sorted(pairs, key=lambda pair: pair[1].seconds / pair[0].seconds)[(len(pairs) - 1) // 2]
    quality = f"the same label on {same} of {len(pairs)}; {ours.megabytes:.0f} MB, the peer {peer.megabytes:.0f} MB"
    return Row(work, ours.seconds, PEER, peer.seconds, target, quality)


def first_answer(binary: Path, clip: Path) -> float:
    """Leaves out the time that `webcam` spends waiting for the film."""
    start = time.perf_counter()
    with subprocess.Popen([binary, "webcam", "--source", clip], stdout=subprocess.PIPE) as process:
        assert process.stdout
        filmed = float(json.loads(process.stdout.readline())["time"])
        seconds = time.perf_counter() - start - filmed
        process.kill()
    return seconds


def start_up(setting: Setting, whole: float) -> Iterator[Row]:
    # The second frame cannot be read, so the process ends once it has decoded the first.
    frames = setting.scratch / "frames"
    frames.mkdir()
    ffmpeg("-i", setting.originals[0], "-frames:v", "1", frames / "1.jpg")
    (frames / "2.jpg").write_text("no picture")
    seconds, ended = fastest(9, lambda: subprocess.run([setting.binary, "classify", frames], capture_output=True))
    assert b"frame 2.jpg cannot be decoded" in ended.stderr
    yield Row("Start-up to the first frame", seconds, "our `classify`", whole, 4, "")
    seconds = statistics.median(first_answer(setting.binary, setting.originals[0]) for _ in range(7))
    yield Row("The same, to the first sample's answer", seconds, "our `classify`", whole, None, "")


def beside_classic(setting: Setting) -> Iterator[Row]:
    binary, ucf, scratch = setting.binary, setting.data / "ucf20", setting.scratch
    clips = sorted(ucf.glob("*/*.avi"))[::5]
    ours, classic = (run(binary, "classify", *model, *clips).seconds for model in ([], ["-m", str(CLASSIC)]))
    yield Row(f"`classify`, {len(clips)} clips of ucf20", ours, "`--preset classic`", classic, 2.5, "")
    ours, classic = (
        run(binary, "train", ucf, "--preset", name, "--features", scratch / name, "-o", scratch / "my.model").seconds
        for name in ("action", "classic")
    )
    yield Row("`train` on ucf20, with no features kept", ours, "`--preset classic`", classic, 2.5, "")


def rows(setting: Setting) -> Iterator[Row]:
    yield (usual := beside_peer(setting.binary, "`classify`, a UCF101 clip", setting.originals, 60))
    for codec, size, seconds in CASES:
        work = f"`classify`, {seconds} s of {codec}, {size}"
        yield beside_peer(setting.binary, work, [setting.video(codec, size, seconds)], 20 if seconds >= 3600 else 30)
    yield from start_up(setting, usual.ours)
    yield from beside_classic(setting)
