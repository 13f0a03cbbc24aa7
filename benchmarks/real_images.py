"""Real images with experts' labels: without strokes, with them, and as volumes.

    python -m benchmarks.real_images FOLDER

FOLDER holds FAMILY_N.png with FAMILY_N.truth.png (255 outside the mask) and FAMILY_N.strokes.png;
NAME.nii.gz with NAME.truth.nii.gz (0 outside); and peers.json, the peers' Dice for every name.
Dice is averaged over regions, then over a family's images, then over families. Without strokes,
regions are paired with the truth for the best total. Times are those of one core.
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import nibabel
import numpy as np
from threadpoolctl import threadpool_limits

import chanviz as cv
from benchmarks import strokes
from benchmarks.report import heading, row
from chanviz.maths.segmentation.statistics import best_pairing

PEERS = {
    "otsu": "scikit-image Otsu",
    "kmeans": "scikit-learn k-means",
    "gmm": "scikit-learn mixture",
    "ants": "ANTs N4 + Atropos, tuned",
    "atropos": "Atropos",
    "n4_atropos": "N4 + Atropos",
}


def scored(pixels, truth, **options):
    """The Dice of each true region, and the seconds that `segment` took."""
    mask = truth != 255
    n_regions, start = int(truth[mask].max()) + 1, time.process_time()
    region_map = cv.segment(pixels, n_regions, mask, **options).region_map
    seconds = time.process_time() - start
    counts = cv.region_confusion(truth, region_map, n_regions)
    return cv.dice(counts[:, np.argsort(best_pairing(counts))]), seconds


def pictures(folder, peers):
    scores = defaultdict(lambda: defaultdict(list))
    for name in _names(folder, ".truth.png"):
        pixels, truth = (strokes.read(folder / f"{name}{kind}.png") for kind in ("", ".truth"))
        found = {"chanviz": scored(pixels, truth)[0].mean(), **_of_peers(peers, name)}
        for method, score in found.items():
            scores[method][name.rpartition("_")[0]].append(score)
    heading("No strokes", *scores["chanviz"], "Mean")
    for method, families in scores.items():
        means = [np.mean(family) for family in families.values()]
        row(method, *(f"{mean:.3f}" for mean in [*means, np.mean(means)]))


def volumes(folder, peers):
    if not (names := _names(folder, ".truth.nii.gz")):
        return
    heading("Volume", "Dice", "By region", "Seconds", *_of_peers(peers, names[0]))
    means = []
    for name in names:
        image, labels = (nibabel.load(folder / f"{name}{kind}.nii.gz") for kind in ("", ".truth"))
        voxels, truth = (np.asarray(each.dataobj).squeeze() for each in (image, labels))
        truth = np.where(truth, truth - 1, 255).astype(np.uint8)
        scores, seconds = scored(
            voxels, truth, band_axis=None, spacing=image.header.get_zooms()[:3]
        )
        means.append([scores.mean(), *_of_peers(peers, name).values()])
        ours, *theirs = (f"{mean:.3f}" for mean in means[-1])
        row(name, ours, ", ".join(f"{score:.2f}" for score in scores), seconds, *theirs)
    ours, *theirs = (f"{mean:.3f}" for mean in np.mean(means, axis=0))
    row("Mean", ours, "", "", *theirs)


def _names(folder, ending):
    return sorted(path.name.removesuffix(ending) for path in folder.glob(f"*{ending}"))


def _of_peers(peers, name):
    return {PEERS[peer]: score for peer, score in peers.get(name, {}).items() if peer in PEERS}


def run(folder):
    path = folder / "peers.json"
    peers = json.loads(path.read_text()) if path.exists() else {}
    with threadpool_limits(1):
        pictures(folder, peers)
        volumes(folder, peers)
    strokes.run(folder)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
