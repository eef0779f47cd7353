"""Writes the values that the tests compare with: OpenCV's flow, LIBSVM's and LIBLINEAR's
solutions, and PyTorch's features. Every input is generated. Run it from the project's root."""

import json
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
import torchvision
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.svm import SVC, LinearSVC


def save(path: str, arrays: Mapping[str, NDArray[np.generic]]) -> None:
    Path(path).parent.mkdir(exist_ok=True)
    save_file({name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}, path)


def flow() -> None:
    """A disc that moves against a panning background. The default schedule amplifies
    rounding error, even in OpenCV against itself, so a short one is saved too, to be matched closely."""
    random = np.random.default_rng(1)
    background, disc = (cv2.GaussianBlur(random.normal(128, 70, (200, 200)), (0, 0), 2) for _ in range(2))
    y, x = np.mgrid[:75, :101].astype(np.float32)

    def frame(t: int) -> NDArray[np.uint8]:
        back = cv2.remap(background, x + 40 - 0.6 * t, y + 40 + 0.3 * t, cv2.INTER_CUBIC)
        front = cv2.remap(disc, x + 40 + 0.8 * t, y + 40 - 0.6 * t, cv2.INTER_CUBIC)
        inside = np.hypot(x - 50 + 0.8 * t, y - 35 - 0.6 * t) < 18
        return np.array(np.where(inside, front, back).clip(0, 255), np.uint8)

    arrays = {"from": frame(0), "to": frame(1)}
    for name, settings in (("default", {}), ("short", {"warps": 1, "outerIterations": 2, "innnerIterations": 5})):
        field = cv2.optflow.DualTVL1OpticalFlow_create(**settings).calc(frame(0), frame(1), None)
        arrays |= {f"{name} x": field[..., 0], f"{name} y": field[..., 1]}
    save("flow/testdata/opencv.safetensors", arrays)


def pooling() -> None:
    random = np.random.default_rng(2)
    # Fewer dimensions than samples, so that some margins are violated.
    bag, negatives = random.normal(1.4, 1, (25, 20)), random.normal(1, 1, (50, 20))
    arrays = {"bag": bag, "negatives": negatives}
    mean = bag.mean(axis=0)
    points = (np.vstack([bag, negatives]) - mean) / np.sqrt(((bag - mean) ** 2).sum(axis=1).mean())
    for c in (0.01, 1, 10, 10000):
        svm = SVC(C=c, kernel="linear", tol=1e-8).fit(points, [1] * 25 + [-1] * 50)
        plane = np.append(svm.coef_, svm.intercept_)
        arrays[f"C={c}"] = plane / np.linalg.norm(plane)
    save("pooling/testdata/libsvm.safetensors", arrays)


def classify() -> None:
    random = np.random.default_rng(3)
    labels = np.arange(80) % 4
    streams = [random.normal(0, 0.5, (4, n))[labels] + random.normal(5, s, (80, n)) for n, s in ((12, 1.0), (30, 2.0))]
    centred = [x - x[:60].mean(axis=0) for x in streams]
    joined = np.hstack(
        [x * np.sqrt(w / (x[:60] ** 2).sum(axis=1).mean()) for x, w in zip(centred, (0.75, 0.25), strict=True)]
    )
    svm = LinearSVC(C=3, loss="hinge", tol=1e-8, max_iter=10**6, random_state=0).fit(joined[:60], labels[:60])
    arrays = {"first": streams[0], "second": streams[1], "scores": svm.decision_function(joined)}
    save("classify/testdata/liblinear.safetensors", arrays)


def npy_files() -> None:
    folder, bag = Path("internal/npy/testdata"), np.arange(6).reshape(2, 3) / 2
    for name, array in {
        "f2": bag.astype("<f2"),
        "f4": bag.astype("<f4"),
        "fortran": np.asfortranarray(bag, ">f8"),
    }.items():
        np.save(folder / f"{name}.npy", array)


def seeded(name: str, shape: list[int]) -> torch.Tensor:
    """Uniform in [-1, 1), by SplitMix64. Package reference has the same generator in Go."""
    z = (np.arange(np.prod(shape), dtype=np.uint64) + np.uint64(zlib.crc32(name.encode()))) * np.uint64(
        0x9E3779B97F4A7C15
    )
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return torch.from_numpy((z >> np.uint64(40)).astype(np.float32) / 2**23 - 1).reshape(shape)


def randomise(network: torch.nn.Module, kernel_gain: float) -> dict[str, dict[str, object]]:
    """Fills each tensor with offset + gain * seeded, and returns those numbers for the test to do the same."""
    recipe: dict[str, dict[str, object]] = {}
    for name, tensor in network.state_dict().items():
        if tensor.dim() > 1:
            offset, gain = 0.0, round(kernel_gain * float(np.sqrt(3 / tensor[0].numel())), 5)
        elif tensor.dim() == 1:
            offset, gain = (1.0, 0.3) if name.endswith(("weight", "running_var")) else (0.0, 0.1)
        else:
            continue
        tensor.copy_(offset + gain * seeded(name, list(tensor.shape)))
        recipe[name] = {"shape": list(tensor.shape), "offset": offset, "gain": gain}
    return recipe


def narrow_vgg() -> torch.nn.Module:
    """VGG-16 with torchvision's names, at an eighth of the width."""
    widths = [w if w == "M" else w // 8 for w in torchvision.models.vgg.cfgs["D"]]
    network = torchvision.models.VGG(torchvision.models.vgg.make_layers(widths), init_weights=False)
    for index, shape in ((0, (64 * 49, 128)), (3, (128, 128)), (6, (128, 50))):
        network.classifier[index] = torch.nn.Linear(*shape)
    return network


def networks() -> None:
    ten_channels = torchvision.models.resnet18()
    ten_channels.conv1 = torch.nn.Conv2d(10, 64, 7, 2, 3, bias=False)
    random = {
        "random-resnet152": torchvision.models.resnet152(),
        "random-resnet18": ten_channels,
        "random-vgg16": narrow_vgg(),
    }
    recipes = {name: randomise(network, 1.4 if "vgg" in name else 0.7) for name, network in random.items()}
    Path("models/testdata").mkdir(exist_ok=True)
    Path("models/testdata/random.json").write_text(json.dumps(recipes, separators=(",", ":")) + "\n")

    timm_resnet, torchvision_resnet = {"pool5": "global_pool", "fc1000": "fc"}, {"pool5": "avgpool", "fc1000": "fc"}
    timm_vgg = {"pool5": "features", "fc6": "pre_logits.act1", "fc7": "pre_logits.act2", "fc8": "head"}
    torchvision_vgg = {"pool5": "features", "fc6": "classifier.1", "fc7": "classifier.4", "fc8": "classifier.6"}
    arrays: dict[str, NDArray[np.float32]] = {}
    for name, network, layers, shape in (
        ("resnet18", timm.create_model("resnet18.a1_in1k", pretrained=True), timm_resnet, [3, 192, 256]),
        ("resnet50", timm.create_model("resnet50.tv_in1k", pretrained=True), timm_resnet, [3, 296, 168]),
        ("vgg16", timm.create_model("vgg16.tv_in1k", pretrained=True), timm_vgg, [3, 224, 224]),
        ("random-resnet152", random["random-resnet152"], torchvision_resnet, [3, 96, 128]),
        ("random-resnet18", random["random-resnet18"], torchvision_resnet, [10, 224, 224]),
        ("random-vgg16", random["random-vgg16"], torchvision_vgg, [3, 224, 224]),
    ):

        def keep(key: str) -> Callable[[torch.nn.Module, object, torch.Tensor], None]:
            return lambda _module, _input, output: arrays.update({key: output.flatten().numpy().copy()})

        for layer, module in layers.items():
            network.get_submodule(module).register_forward_hook(keep(f"{name} {layer}"))
        scores = network.eval()(2 * seeded("input", [1, *shape]))
        if "vgg" in name:
            arrays[f"{name} softmax"] = scores.softmax(dim=1).flatten().numpy()
    save("models/testdata/pytorch.safetensors", arrays)


if __name__ == "__main__":
    flow()
    pooling()
    classify()
    npy_files()
    with torch.no_grad():
        networks()
