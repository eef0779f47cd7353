"""Measures models of annotated recordings, and the speed and the memory of timelines."""

import argparse
import csv
import json
import os
import tempfile
import uuid
from functools import cached_property
from pathlib import Path

from measure import ffmpeg, growth, looped, observe, run

HELD_OUT = ["recording01.mp4", "recording05.mp4", "recording08.mp4", "recording09.mp4"]
X264 = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", "-g", "60"]


class Bench:
    def __init__(self, binary: Path, data: Path, scratch: Path, old: Path | None) -> None:
        self.binary, self.data, self.scratch, self.old = binary, data, scratch, old
        self.ceiling = data / "ceiling/events.csv"

    def cross_validate(self, table: Path, *flags: str) -> None:
        s = json.loads(run(self.binary, "eval", table, "--recordings", "--folds", "--json", *flags).output)
        worst = min(s["classes"], key=lambda c: c["time_right"])
        print(
            f"{table.relative_to(self.data)} {' '.join(flags)}: {s['time_right']:.1%} of the time right, "
            f"F1 {s['overlap_0.25']['f1']:.1%} at 0.25 and {s['overlap_0.5']['f1']:.1%} at 0.5, "
            f"of {s['annotated']} events; the worst class is {worst['label']}, at {worst['time_right']:.1%}"
        )

    def scores(self) -> None:
        for table in (self.ceiling, self.data / "kth2-events.csv"):
            self.cross_validate(table)

    def pooling(self) -> None:
        for table in (self.ceiling, self.data / "kth2-events.csv"):
            self.cross_validate(table, "--pooling", "svmp")

    def rows(self, held_out: bool) -> list[dict[str, str]]:
        with self.ceiling.open() as file:
            return [row for row in csv.DictReader(file) if (row["path"] in HELD_OUT) == held_out]

    def table(self, held_out: bool) -> Path:
        lines = [f"{self.ceiling.parent / r['path']},{r['label']},{r['start']},{r['end']}" for r in self.rows(held_out)]
        path = self.scratch / f"{held_out}.csv"
        path.write_text("\n".join(["path,label,start,end", *lines]))
        return path

    @cached_property
    def model(self) -> Path:
        path = self.scratch / "ceiling.model"
        if not path.exists():
            run(self.binary, "train", self.table(False), "--recordings", "-o", path)
        return path

    def live(self) -> None:
        """Plays the recordings that the model never saw to `webcam`, in real time, and compares its events."""
        right, found, rows = 0.0, 0, self.rows(True)
        for name in HELD_OUT:
            lines = run(self.binary, "webcam", "--events", "-m", self.model, "--source", self.ceiling.parent / name)
            ended = [event for event in map(json.loads, lines.output.splitlines()) if event["type"] == "end"]
            pairs = [(e, r) for e in ended for r in rows if r["path"] == name and r["label"] == e["label"]]
            right += sum(max(min(e["end"], float(r["end"])) - max(e["start"], float(r["start"])), 0) for e, r in pairs)
            found += len(ended)
        share = right / sum(float(r["end"]) - float(r["start"]) for r in rows)
        files = json.loads(
            run(self.binary, "eval", self.table(True), "--recordings", "--json", "-m", self.model).output
        )
        print(f"Live: {share:.1%} of the time right, with {found} events for {files['annotated']} annotated")
        print(f"The same recordings as files: {files['time_right']:.1%}, with {files['found']} events")

    def made(self, name: str, *arguments: str | Path) -> Path:
        if not (self.scratch / name).exists():
            ffmpeg(*arguments, self.scratch / name)
        return self.scratch / name

    def actions(self, size: str, rate: int) -> Path:
        """Joins three seconds of each of ten clips."""
        clips = sorted(self.data.glob("originals/*"))
        each = "".join(f"[{i}:v]fps={rate},trim=0:3,scale={size},setsar=1[v{i}];" for i in range(len(clips)))
        graph = each + "".join(f"[v{i}]" for i in range(len(clips))) + f"concat={len(clips)}"
        inputs = [word for clip in clips for word in ("-i", str(clip))]
        return self.made(f"actions-{size}.mp4", *inputs, "-filter_complex", graph, "-r", str(rate), *X264)

    def room(self, size: str, rate: int) -> Path:
        """Holds one frame of the empty room for 10 s, with new noise in each copy."""
        graph = f"trim=end_frame=1,scale={size},setsar=1,loop=-1:1,setpts=N/{rate}/TB,noise=alls=10:allf=t"
        source = self.ceiling.parent / "recording02.mp4"
        return self.made(f"room-{size}.mp4", "-i", source, "-vf", graph, "-r", str(rate), "-t", "10", *X264)

    def unseen(self, video: Path) -> Path:
        """Returns a copy whose timeline no earlier run has kept."""
        copy = self.scratch / "unseen.mp4"
        ffmpeg("-i", video, "-c", "copy", "-metadata", f"comment={uuid.uuid4()}", copy)
        return copy

    def time_timelines(self, video: Path, peer: str, seconds: float) -> None:
        for model in ("ucf20", self.model):
            ours = run(self.binary, "classify", "--timeline", "-m", model, self.unseen(video)).seconds
            print(f"  --model {Path(model).name}: {ours:.2f} s, {ours / seconds:.2f} times {peer}'s {seconds:.2f} s")

    def busy(self) -> None:
        if not self.old:
            print("Name release 0.3.0's program with --old to time busy video beside it.")
            return
        video = looped(self.actions("1280x720", 30), 2, self.scratch / "busy.mp4")
        run(self.old, "classify", self.actions("1280x720", 30))  # which builds its graphs
        print("A minute of busy 720p, where the target is 0.5 times:")
        self.time_timelines(video, "release 0.3.0", run(self.old, "classify", "--timeline", video).seconds)

    def empty(self) -> None:
        video = looped(self.room("1280x720", 30), 12, self.scratch / "empty.mp4")
        print(f"Two minutes of a noisy, empty room in 720p, {video.stat().st_size * 8 / 120e6:.1f} Mbit/s; target 1.2:")
        self.time_timelines(
            video, "FFmpeg", run(os.environ["FFMPEG"], "-v", "error", "-i", video, "-f", "null", "-").seconds
        )

    def memory(self) -> None:
        """Its frames are small, and it has half a minute of action every two hours."""
        listed, part = self.scratch / "part.txt", self.scratch / "part.mp4"
        pieces = [self.actions("160x120", 5)] + 717 * [self.room("160x120", 5)]
        listed.write_text("".join(f"file {piece.name}\n" for piece in pieces))
        ffmpeg("-f", "concat", "-i", listed, "-c", "copy", part)
        video = looped(part, 5, self.scratch / "ten.mp4")
        for model in ("ucf20", self.model):
            seconds, _, memory = observe(self.binary, "classify", "--timeline", "-m", model, self.unseen(video))
            print(f"Ten hours of 160x120, --model {Path(model).name}: {seconds:.0f} s, {growth(memory)}")


if __name__ == "__main__":
    everything = ["scores", "pooling", "live", "busy", "empty", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path, help="holds ceiling/, kth2/, kth2-events.csv and originals/")
    parser.add_argument("--old", type=Path, help="release 0.3.0's program")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the videos and the model for the next run")
    parser.add_argument("--only", nargs="+", choices=everything, default=everything)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(args.binary, args.data.resolve(), args.keep or Path(directory), args.old)
        for name in args.only:
            getattr(bench, name)()
