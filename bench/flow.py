"""Times the TV-L1 presets beside OpenCV on one core, and measures the quality of each."""

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.uint8]  # pair, frame, y, x
Flows = NDArray[np.float32]  # pair, y, x, axis
Solver = Callable[[Frames], tuple[float, Flows]]  # returns seconds a pair too


def ours(binary: Path, preset: str, godebug: str, pairs: Frames, changes: str = "{}") -> tuple[float, Flows]:
    count, _, height, width = pairs.shape
    output = subprocess.run(
        [binary, f"-width={width}", f"-height={height}", f"-preset={preset}", f"-set={changes}"],
        input=pairs.tobytes(),
        env={**os.environ, "GODEBUG": godebug},
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    planes = np.frombuffer(output, "<f4", offset=8).reshape(count, 2, height, width)
    return float(np.frombuffer(output, "<f8", count=1)[0]), planes.transpose(0, 2, 3, 1)


def opencv(create: Callable[[], cv2.DenseOpticalFlow], passes: int, pairs: Frames) -> tuple[float, Flows]:
    solver, seconds = create(), []
    for _ in range(passes):
        start = time.perf_counter()
        flows = [solver.calc(first, second, None) for first, second in pairs]
        seconds.append((time.perf_counter() - start) / len(pairs))
    return min(seconds), np.stack(flows)


def real_pairs(folder: Path) -> Frames:
    """Takes three pairs from each clip, at 340x256."""
    pairs = []
    for path in sorted(folder.glob("*.avi")):
        capture, frames = cv2.VideoCapture(str(path)), []
        while (frame := capture.read()[1]) is not None:
            frames.append(cv2.cvtColor(cv2.resize(frame, (340, 256)), cv2.COLOR_BGR2GRAY))
        pairs += [frames[i : i + 2] for i in (len(frames) * quarter // 4 for quarter in (1, 2, 3))]
    return np.array(pairs)


def end_point_error(solve: Solver, scene: Path) -> float:
    pair = np.array([[cv2.imread(str(scene / f"frame{n}.png"), cv2.IMREAD_GRAYSCALE) for n in (10, 11)]])
    truth = cv2.readOpticalFlow(str(scene / "flow10.flo"))
    known = (np.abs(truth) < 1e9).all(axis=-1)
    return float(np.linalg.norm(solve(pair)[1][0][known] - truth[known], axis=-1).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the program built from bench/solve")
    parser.add_argument("data", type=Path, help="holds originals/ and middlebury/")
    args = parser.parse_args()
    cv2.setNumThreads(1)

    solvers: dict[str, Solver] = {
        "OpenCV DualTVL1": partial(opencv, cv2.optflow.DualTVL1OpticalFlow_create, 2),
        "OpenCV DIS, medium": partial(opencv, lambda: cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), 5),
    }
    for preset in ("opencv", "fast"):
        for path, godebug in (("", ""), (", AVX2", "cpu.avx512f=off"), (", portable", "cpu.avx2=off")):
            solvers[f"`{preset}`{path}"] = partial(ours, args.binary, preset, godebug)

    pairs, scenes = real_pairs(args.data / "originals"), sorted((args.data / "middlebury").iterdir())
    print("| Solver | ms a pair | Speed-up | Within 0.1 px |", " | ".join(s.name for s in scenes), "| Mean |")
    print("| --- " * (5 + len(scenes)) + "|")
    results = {name: solve(pairs) for name, solve in solvers.items()}
    peer_seconds, peer_flows = results["OpenCV DualTVL1"]
    for name, (seconds, flows) in results.items():
        close = (np.linalg.norm(flows - peer_flows, axis=-1) <= 0.1).mean()
        errors = [end_point_error(solvers[name], scene) for scene in scenes]
        cells = [name, f"{seconds * 1e3:.2f}", f"{peer_seconds / seconds:.1f}x", f"{close:.1%}"]
        print("|", " | ".join(cells + [f"{e:.2f}" for e in [*errors, np.mean(errors)]]), "|", flush=True)


if __name__ == "__main__":
    main()
