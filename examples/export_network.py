"""Exports one of torchvision's ResNets, for pictures or for video, and prints the command that imports it.

python export_network.py r2plus1d_18 mynet.onnx [CHECKPOINT]
"""

import shlex
import sys

import torch
import torchvision


def load(name: str, checkpoint: str | None) -> torch.nn.Module:
    """The network without its last layer, so that it gives features and not scores."""
    network = torchvision.models.get_model(name, weights=None if checkpoint else "DEFAULT")
    network.fc = torch.nn.Identity()
    if checkpoint:
        network.load_state_dict(
            {key: value for key, value in torch.load(checkpoint).items() if not key.startswith("fc.")}
        )
    return network.eval()


def export(name: str, path: str, checkpoint: str | None = None) -> list[str]:
    """Returns the flags that give the network's input its usual mean and deviation."""
    network, usual = load(name, checkpoint), torchvision.models.get_model_weights(name).DEFAULT.transforms()
    is_video = isinstance(network, torchvision.models.video.resnet.VideoResNet)
    example = torch.zeros((1, 3, 16, 112, 112) if is_video else (1, 3, 224, 224))
    torch.onnx.export(network, (example,), path, output_names=["features"], dynamo=False)
    mean, std = (",".join(f"{255 * value:g}" for value in values) for values in (usual.mean, usual.std))
    return ["--mean", mean, "--std", std]


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    flags = export(*sys.argv[1:])
    print(shlex.join(["actionrec", "models", "import", "mynet", sys.argv[2], *flags]))
