"""PyTorch's features."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import timm
import torch
import torchvision
from files import save
from numpy.typing import NDArray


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
    torch.set_grad_enabled(False)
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
