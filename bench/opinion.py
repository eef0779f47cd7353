"""Times the second opinion, `webcam` with it, and a search of ten indexed hours."""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from measure import ffmpeg, median_run, run


def second_opinions(binary: Path, data: Path) -> None:
    print("| Clips | By X-CLIP | Median, s | With `--model ucf20` | Median added by an opinion |")
    print("| --- | --- | --- | --- | --- |")
    for name, pattern in (("originals", "*.avi"), ("everyday", "*")):
        clips = [path if path.is_file() else min(path.iterdir()) for path in sorted((data / name).glob(pattern))]
        both, alone, added = [], [], []
        for clip in clips:
            answer = median_run(3, binary, "classify", "--json", clip)
            both.append(answer.seconds)
            alone.append(median_run(3, binary, "classify", "--model", "ucf20", clip).seconds)
            if json.loads(answer.output)["by"] == "xclip":
                added.append(both[-1] - alone[-1])
        times = " | ".join(f"{statistics.median(times):.3f}" if times else "" for times in (both, alone, added))
        print(f"| {len(clips)} of {name} | {len(added)} | {times} |")


def montage(data: Path, seconds: int, to: Path) -> Path:
    clips = sorted(data.glob("everyday/*/*"))[::7]
    inputs = [part for clip in clips for part in ("-i", str(clip))]
    shots = "".join(f"[{i}:v]scale=320:240,setsar=1,fps=25[s{i}];" for i in range(len(clips)))
    joined = "".join(f"[s{i}]" for i in range(len(clips))) + f"concat={len(clips)}"
    ffmpeg(*inputs, "-filter_complex", shots + joined, "-t", str(seconds), "-preset", "ultrafast", "-crf", "32", to)
    return to


def live(binary: Path, video: Path) -> None:
    lines = [json.loads(line) for line in run(binary, "webcam", "--source", video).output.splitlines()]
    rate = (len(lines) - 1) / (lines[-1]["time"] - lines[0]["time"])
    second = sum(line.get("by") == "xclip" for line in lines) / len(lines)
    print(f"\n`webcam`: {rate:.2f} lines a second, {second:.0%} of them by X-CLIP")


def searches(binary: Path, minute: Path) -> None:
    """The index is kept by content, so 600 copies are read as ten hours are, and are indexed in a minute's time."""
    folder = minute.with_name("hours")
    folder.mkdir()
    for copy in range(600):
        shutil.copy(minute, folder / f"{copy}.mp4")
    example = minute.with_name("example.mp4")
    ffmpeg("-i", minute, "-t", "5", "-c", "copy", example)
    run(binary, "search", "push up", minute)
    print("\n| Search of ten indexed hours | s | MB |\n| --- | --- | --- |")
    queries: dict[str, list[str | Path]] = {
        "By your own words": ["someone falls over"],
        "By a Kinetics name": ["push up"],
        "By an example": ["--like", example],
    }
    for name, query in queries.items():
        run(binary, "search", *query, folder)
        timed = median_run(5, binary, "search", *query, folder)
        print(f"| {name} | {timed.seconds:.2f} | {timed.megabytes:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path, help="holds originals/ and everyday/")
    parser.add_argument("--only", choices=["opinions", "live", "search"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.only in (None, "opinions"):
            second_opinions(args.binary, args.data)
        if args.only in (None, "live"):
            live(args.binary, montage(args.data, 24, Path(scratch) / "live.mp4"))
        if args.only in (None, "search"):
            searches(args.binary, montage(args.data, 60, Path(scratch) / "minute.mp4"))
