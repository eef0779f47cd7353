"""LIBLINEAR's classifiers, and the graph-embedded SVM in the input space, in 64 bits and with SciPy's solver."""

import numpy as np
from files import Floats, save
from numpy.typing import NDArray
from scipy.linalg import fractional_matrix_power
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

N, CLASSES = 60, 4  # the samples after the first N are only scored
LABELS = np.arange(N) % CLASSES


def scaled(x: Floats) -> Floats:
    result: Floats = x / np.sqrt((x[:N] ** 2).sum(axis=1).mean())
    return result


def features_of(distances: list[Floats]) -> Floats:
    """Points whose inner products are the centred kernel of each part's distances to the training samples."""
    kernel = np.exp(-np.mean([d / d[:N].mean() for d in distances], axis=0))
    return scaled(KernelPCA(kernel="precomputed").fit(kernel[:N]).transform(kernel))


def liblinear(c: float = 3) -> LinearSVC:
    return LinearSVC(C=c, loss="hinge", tol=1e-8, max_iter=10**6, random_state=0)


def weston_watkins(x: Floats, labels: NDArray[np.int64] = LABELS) -> Floats:
    q, own = x @ x[:N].T + 1, np.eye(labels.max() + 1)[labels]

    def beta(flat: Floats) -> Floats:
        alpha = flat.reshape(own.shape)
        result: Floats = own * alpha.sum(axis=1, keepdims=True) - alpha
        return result

    def dual(flat: Floats) -> tuple[float, Floats]:
        scores = q[:N] @ beta(flat)
        gradient = (own * scores).sum(axis=1, keepdims=True) - scores - 1
        return float((beta(flat) * scores).sum() / 2 - flat.sum()), gradient.ravel()

    costs = compute_sample_weight("balanced", labels)[:, None] * (1 - own)
    bounds, options = [(0, cost) for cost in costs.ravel()], {"ftol": 1e-15, "gtol": 1e-9}
    return q @ beta(minimize(dual, np.zeros(own.size), jac=True, bounds=bounds, options=options).x)


def graphs(x: Floats) -> dict[str, tuple[Floats, Floats]]:
    d, same, n = cdist(x, x, "sqeuclidean"), LABELS[:, None] == LABELS, N / CLASSES
    heat, nothing = np.exp(-d / (2 * d.mean())), np.zeros((N, N))

    def nearest(allowed: Floats) -> Floats:
        far = np.where(allowed * (1 - np.eye(N)), d, np.inf)
        chosen = far <= np.sort(far)[:, 4:5]
        return np.array(chosen | chosen.T, float)

    return {
        "pca": (nothing + 1 / N, nothing),
        "lda": (same / n, 1 / N - same / n),
        "lfda": (same * heat / n, np.where(same, heat * (1 / N - 1 / n), 1 / N)),
        "mda": (nearest(same), nearest(~same)),
        "knn": (heat * nearest(nothing + 1), nothing),
    }


def embedded(x: Floats, intrinsic: Floats, penalty: Floats) -> Floats:
    def scatter(w: Floats) -> Floats:
        s: Floats = x[:N].T @ (np.diag(w.sum(axis=1)) - w) @ x[:N]
        return s * np.trace(s) / np.trace(s @ s) if w.any() else s

    identity = np.eye(x.shape[1])
    root = fractional_matrix_power(identity + scatter(penalty), -0.5).real
    return scaled(np.linalg.solve(np.linalg.cholesky(identity + 10 * root @ scatter(intrinsic) @ root), x.T).T)


def classify() -> None:
    random = np.random.default_rng(3)
    every = np.arange(80) % CLASSES
    streams = [random.normal(0, 0.5, (4, n))[every] + random.normal(5, s, (80, n)) for n, s in ((12, 1.0), (30, 2.0))]
    first, second = (scaled(x - x[:N].mean(axis=0)) for x in streams)
    counts = abs(streams[1])
    inputs = {
        "scores": np.hstack([first * np.sqrt(0.75), second * np.sqrt(0.25)]),
        "rbf": features_of([cdist(first, first[:N], "sqeuclidean")]),
        "chi-squared": features_of([-additive_chi2_kernel(part, part[:N]) for part in np.split(counts, 3, axis=1)]),
    }
    arrays = {name: liblinear().fit(x[:N], LABELS).decision_function(x) for name, x in inputs.items()}
    arrays["one-versus-one"] = OneVsOneClassifier(liblinear()).fit(first[:N], LABELS).decision_function(first)
    arrays["joint"] = weston_watkins(first)
    uneven = np.maximum(LABELS - 1, 0)
    weights = compute_sample_weight("balanced", uneven)
    arrays["balanced"] = liblinear().fit(first[:N], uneven, sample_weight=weights).decision_function(first)
    arrays["balanced joint"] = weston_watkins(first, uneven)
    for kernel, x in (("", first), ("rbf", inputs["rbf"])):
        for name, pair in graphs(x[:N]).items():
            arrays[f"{name} {kernel}"] = weston_watkins(embedded(x, *pair))

    # The minimum class variance SVM, which LDA with no penalty graph tends to.
    within = first[:N] - np.array([first[:N][label == LABELS].mean(axis=0) for label in LABELS])
    white = scaled(first @ fractional_matrix_power(within.T @ within, -0.5).real)
    arrays["whitened"] = liblinear().fit(white[:N], LABELS).decision_function(white)
    save("classify/testdata/liblinear.safetensors", arrays | {"first": streams[0], "second": streams[1]})
