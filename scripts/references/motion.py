"""scikit-learn's PCA, mixtures and nearest words, and scikit-image's Fisher vectors."""

import warnings

import numpy as np
from files import save
from skimage.feature import fisher_vector
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture


def motion() -> None:
    random = np.random.default_rng(4)
    blobs = random.normal(0, 1, (5, 12))[np.arange(900) % 5] + random.normal(0, 0.6, (900, 12))
    points = blobs * np.linspace(0.05, 0.3, 12)
    projected = PCA(6, whiten=True, svd_solver="full").fit_transform(points)
    settings = {"n_components": 5, "covariance_type": "diag", "reg_covar": 1e-3, "random_state": 0}
    start = {"weights_init": np.full(5, 0.2), "means_init": projected[:5], "precisions_init": np.ones((5, 6))}
    with warnings.catch_warnings(action="ignore"):  # three rounds do not converge
        mixture = GaussianMixture(max_iter=3, **settings, **start).fit(projected)
    # scikit-image also has a part for the priors, and gives the variance part the other sign.
    fisher = fisher_vector(projected[:200], mixture)[5:] * np.repeat([1, -1], 30)
    fisher = np.sign(fisher) * np.sqrt(abs(fisher))
    words = np.round(points[:70].clip(-1, 1) * 127) / 127
    arrays = {
        "points": points,
        "projected": projected,
        "priors": mixture.weights_,
        "means": mixture.means_,
        "variances": mixture.covariances_,
        "fisher": fisher / np.linalg.norm(fisher),
        "likelihood": np.array([GaussianMixture(**settings).fit(projected).score(projected)]),
        "shares": np.bincount(pairwise_distances_argmin(points, words)) / 900,
    }
    save("motion/testdata/scikit.safetensors", arrays)
