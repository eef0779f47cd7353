"""The motion histograms' Fisher vector, in NumPy, for bench/peer.py."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import softmax

Floats = NDArray[np.float32]


def votes(x: Floats, y: Floats, side: int) -> Floats:
    """Takes (pairs, height, width), and returns the mean histograms as (rows, columns, 8)."""
    bins = []
    for _ in range(4):
        bins += [np.maximum(x - abs(y), 0), np.maximum(np.minimum(x, y), 0) * np.float32(2**0.5)]
        x, y = y, -x
    planes = np.stack([b.mean(axis=0) for b in bins], axis=-1)
    cells: Floats = planes.reshape(x.shape[1] // side, side, -1, side, 8).sum(axis=(1, 3))
    return cells


def half_cells(stack: Floats, side: int) -> Floats:
    parts = [votes(stack[..., 0], stack[..., 1], side)]
    for axis in range(2):
        p = np.pad(stack[..., axis], ((0, 0), (1, 1), (1, 1)), "edge")
        parts.append(votes(p[:, 1:-1, 2:] - p[:, 1:-1, :-2], p[:, 2:, 1:-1] - p[:, :-2, 1:-1], side))
    return np.stack(parts, axis=2)


def fisher(points: Floats, part: dict[str, Any]) -> Floats:
    x = (points - part["Projection"]["Mean"]) @ np.array(part["Projection"]["Axes"]).T
    priors, means, variances = (np.array(part["Mixture"][key]) for key in ("Priors", "Means", "Variances"))
    constants = np.log(priors) - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
    posteriors = softmax(x @ (means / variances).T - x**2 @ (0.5 / variances).T + constants, axis=1)
    counts, first, second = posteriors.sum(axis=0)[:, None], posteriors.T @ x, posteriors.T @ x**2
    mean_part = (first - counts * means) / np.sqrt(variances * priors[:, None])
    variance_part = ((second - 2 * means * first + counts * means**2) / variances - counts) / np.sqrt(
        2 * priors[:, None]
    )
    vector = np.append(mean_part, variance_part)
    return np.array(np.sign(vector) * np.sqrt(abs(vector) / abs(vector).sum()), np.float32)


def histograms(stacks: Floats, stream: dict[str, Any]) -> Floats:
    dense = stream["Dense"]
    g = np.array([half_cells(stack, dense["Cell"] // 2) for stack in stacks])
    cells = g[:, :-1, :-1] + g[:, 1:, :-1] + g[:, :-1, 1:] + g[:, 1:, 1:]
    blocks = sliding_window_view(cells, (dense["Samples"], 3, 3), axis=(0, 1, 2))[..., ::2, ::2]
    energies = blocks[:, :, :, 1:].sum(axis=(3, 4, 5, 6, 7))
    kept = np.unravel_index(np.argsort(-energies, axis=None)[: dense["Keep"]], energies.shape)
    values = np.moveaxis(blocks[kept], 2, -1).reshape(len(kept[0]), 3, -1) + 1e-4 * dense["Cell"] ** 2
    values = np.sqrt(values / values.sum(axis=-1, keepdims=True))
    places = np.column_stack([kept[2], kept[1]])
    places = places - np.average(places, axis=0, weights=energies[kept])
    places *= dense["Place"] / (1 + np.sqrt(np.average((places**2).sum(axis=1), weights=energies[kept])))
    parts = stream["Vocabulary"]["Parts"]
    return np.concatenate([fisher(np.hstack([values[:, i], places]), part) for i, part in enumerate(parts)])
