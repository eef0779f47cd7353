"""Takes a real R(2+1)D through both examples and the program. `make test` runs it."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import export_network
import load_features
import torch
import torchvision

PROGRAM = Path(__file__).parents[1].resolve() / "bin/actionrec"


class Examples(unittest.TestCase):
    def test_an_exported_network_gives_pytorchs_features(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        environment = os.environ | {"ACTIONREC_CACHE": "cache", "ACTIONREC_MODELS": ""}

        def actionrec(*arguments, code=0):
            done = subprocess.run([PROGRAM, *arguments], env=environment, capture_output=True, text=True)
            self.assertEqual(done.returncode, code, done.stderr)

        torch.manual_seed(0)
        torch.save(torchvision.models.video.r2plus1d_18(num_classes=5).state_dict(), "tuned.pth")
        frames = torch.randint(256, (16, 3, 7, 7), dtype=torch.uint8).repeat_interleave(16, 2).repeat_interleave(16, 3)
        Path("clips/wave/one").mkdir(parents=True)
        for i, frame in enumerate(frames):
            torchvision.io.write_png(frame, f"clips/wave/one/{i}.png")
        Path("clips/wave/broken.mp4").write_text("not a video")

        actionrec("models", "import", "mynet", "n.onnx", *export_network.export("r2plus1d_18", "n.onnx", "tuned.pth"))
        actionrec(*shlex.split("extract clips -o features --frames mynet --flow none --samples 1"), code=3)

        dataset = load_features.Features(Path("features"), "frames.features")
        usual = torchvision.models.video.R2Plus1D_18_Weights.DEFAULT.transforms(resize_size=(112, 112))
        with torch.no_grad():
            want = export_network.load("r2plus1d_18", "tuned.pth")(usual(frames)[None])
        got, label = dataset[0]
        self.assertEqual((len(dataset), dataset.classes[label], got.shape), (1, "wave", (1, 512)))
        self.assertLess(float((got - want).norm() / want.norm()), 1e-4)
        descriptors, labels = load_features.load_descriptors(Path("features"), "frames.features")
        self.assertEqual((descriptors.shape, labels), ((1, 512), ["wave"]))


if __name__ == "__main__":
    unittest.main()
