"""Saving arrays for the Go tests."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

Floats = NDArray[np.floating]


def save(path: str, arrays: Mapping[str, NDArray[np.generic]]) -> None:
    Path(path).parent.mkdir(exist_ok=True)
    save_file({name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}, path)


def npy_files() -> None:
    folder, bag = Path("internal/npy/testdata"), np.arange(6).reshape(2, 3) / 2
    for name, array in {
        "f2": bag.astype("<f2"),
        "f4": bag.astype("<f4"),
        "fortran": np.asfortranarray(bag, ">f8"),
    }.items():
        np.save(folder / f"{name}.npy", array)
