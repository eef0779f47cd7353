"""Narrow video networks as PyTorch exports them, and its features of seeded frames."""

import numpy as np
import torch
import transformers
from files import save
from networks import randomise, seeded
from torchvision.models.video.resnet import BasicBlock, Conv2Plus1D

FOLDER = "testdata/videonets"


def r2plus1d() -> torch.nn.Module:
    """torchvision's stem and blocks, without the pooling at the end."""
    shortcut = torch.nn.Sequential(torch.nn.Conv3d(6, 12, 1, 2, bias=False), torch.nn.BatchNorm3d(12))
    return torch.nn.Sequential(
        Conv2Plus1D(3, 6, 8, 2),
        torch.nn.BatchNorm3d(6),
        torch.nn.ReLU(),
        BasicBlock(6, 6, Conv2Plus1D),
        BasicBlock(6, 12, Conv2Plus1D, 2, shortcut),
    )


def video_networks() -> None:
    torch.set_grad_enabled(False)
    sizes = {"image_size": 32, "num_frames": 4, "hidden_size": 12, "intermediate_size": 16, "patch_size": 8}
    mae = transformers.VideoMAEModel(transformers.VideoMAEConfig(num_hidden_layers=1, num_attention_heads=2, **sizes))
    pixels = (127.5 * (seeded("frames", [1, 8, 32, 32, 3]) + 1)).floor()
    normalised = (pixels / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    channels_first, time_first = normalised.permute(0, 4, 1, 2, 3), normalised.permute(0, 1, 4, 2, 3)[:, 1::2]

    convolutions = r2plus1d().eval()
    randomise(convolutions, 1.4)
    randomise(mae.eval(), 1)
    arrays = {
        "r2plus1d": convolutions(channels_first).mean(dim=(2, 3, 4)).numpy(),
        "videomae": mae(time_first).last_hidden_state.mean(dim=1).numpy(),
    }
    save(f"{FOLDER}/pytorch.safetensors", {name: np.asarray(array) for name, array in arrays.items()})
    open_axes = {"input_names": ["clip"], "dynamic_axes": {"clip": {0: "batch", 2: "time"}}}
    torch.onnx.export(convolutions, (channels_first,), f"{FOLDER}/r2plus1d.onnx", dynamo=False, **open_axes)
    torch.onnx.export(mae, (time_first,), f"{FOLDER}/videomae.onnx", dynamo=False)
    flow = torch.nn.Sequential(torch.nn.AdaptiveAvgPool3d((4, 1, 1)), torch.nn.Flatten())
    torch.onnx.export(flow, (torch.zeros(1, 2, 4, 32, 32),), f"{FOLDER}/flowmeans.onnx", dynamo=False)
