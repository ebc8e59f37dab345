"""What "scikit-dimension" means in every speed figure."""

import warnings

import skdim

from textdim.geometry.phd import subsample_sizes
from textdim.geometry.settings import EstimatorSettings


def scikit_dimension(clouds):
    for cloud in clouds:
        sizes = subsample_sizes(len(cloud), EstimatorSettings())
        # 6 sizes of 18 draws are about the trees of the authors' 3 reruns.
        ph = skdim.id.PH(
            n_range_min=sizes[0], n_range_max=sizes[5], range_type="num", nsteps=6, subsamples=18
        )
        with warnings.catch_warnings(action="ignore"):
            for estimator in (ph, skdim.id.MLE(), skdim.id.TLE(), skdim.id.TwoNN()):
                estimator.fit(cloud)
