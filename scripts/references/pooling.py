"""Pooling by LIBSVM and LIBLINEAR."""

import numpy as np
from files import Floats, save
from scipy.spatial.distance import cdist
from sklearn.kernel_approximation import AdditiveChi2Sampler
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVR


def plane(points: Floats, labels: list[int], c: float) -> Floats:
    svm = SVC(C=c, kernel="linear", tol=1e-8).fit(points, labels)
    return np.append(svm.coef_, svm.intercept_)


def pooling() -> None:
    random = np.random.default_rng(2)
    # Fewer dimensions than samples, so that some margins are violated.
    bag, negatives = random.normal(1.4, 1, (25, 20)), random.normal(1, 1, (50, 20))
    mean, labels = bag.mean(axis=0), [1] * 25 + [-1] * 50
    points = (np.vstack([bag, negatives]) - mean) / np.sqrt(((bag - mean) ** 2).sum(axis=1).mean())
    descriptors = {f"C={c}": plane(points, labels, c) for c in (0.01, 1, 10, 10000)}

    for eta in (0.2, 0.7, 1):
        for c in [*(0.01 * 1.5 ** np.arange(18)), 10]:
            descriptors[f"eta={eta}"] = found = plane(points, labels, c)
            if (points[:25] @ found[:-1] + found[-1] >= 0).mean() >= eta:
                break
    virtual = np.eye(20)[:1]
    descriptors["virtual"] = plane(np.vstack([virtual, points]), [1, *labels], 10)

    svm = SVC(C=10, gamma=1 / cdist(points[:25], points[25:], "sqeuclidean").mean(), tol=1e-8).fit(points, labels)
    beta = np.zeros(75)
    beta[svm.support_] = svm.dual_coef_[0] / abs(svm.dual_coef_).sum()
    beta[:25] = np.sort(beta[:25])[::-1]
    chi_squared = AdditiveChi2Sampler(sample_steps=2, sample_interval=0.65)
    descriptors["nsvmp"] = (np.sign(beta)[:, None] * chi_squared.fit_transform(abs(beta)[:, None])).ravel()

    regression = LinearSVR(epsilon=0.1, loss="squared_epsilon_insensitive", fit_intercept=False, dual=False, tol=1e-10)
    descriptors["rank"] = regression.fit(normalize(bag.cumsum(axis=0)), np.arange(1, 26)).coef_
    arrays = {name: d / np.linalg.norm(d) for name, d in descriptors.items()}
    save("pooling/testdata/libsvm.safetensors", arrays | {"bag": bag, "negatives": negatives})
