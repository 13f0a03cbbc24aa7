"""The method "texture" against ilastik's recipe: 100 trees on multiscale features.

    python -m benchmarks.strokes [FOLDER]

FOLDER holds FAMILY_N.png, FAMILY_N.truth.png and FAMILY_N.strokes.png, with 255 for no region.
Dice is averaged over regions, then over a family's images, then over families. Times are those of
one core, from pixels and strokes to the whole map. Without a folder only the speed is measured.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import chanviz as cv
from benchmarks.report import heading, row, verdict
from chanviz.maths.segmentation import dice, region_confusion
from chanviz.paths import ASSETS

LEAST_SPEED_UP = 3


def texture(pixels, n_regions, mask, strokes):
    return cv.segment(pixels, n_regions, mask, method="texture", strokes=strokes).region_map


def forest(pixels, n_regions, mask, strokes):
    features = multiscale_basic_features(
        pixels, sigma_min=1, sigma_max=8, channel_axis=-1 if pixels.ndim == 3 else None
    )
    is_painted, region_map = strokes != 255, np.full(mask.shape, 255, dtype=np.uint8)
    trees = RandomForestClassifier(100, random_state=0)
    region_map[mask] = trees.fit(features[is_painted], strokes[is_painted]).predict(features[mask])
    return region_map


def scored(method, pixels, truth, strokes):
    """Mean Dice and milliseconds."""
    n_regions, start = int(truth[truth != 255].max()) + 1, time.process_time()
    region_map = method(pixels, n_regions, truth != 255, strokes)
    milliseconds = 1000 * (time.process_time() - start)
    return dice(region_confusion(truth, region_map, n_regions)).mean(), milliseconds


def patchwork(n_tiles):
    """The shipped sample, repeated, with a grid of strokes on its first copy."""
    pixels, truth = (read(ASSETS / "images" / f"patchwork{kind}.png") for kind in ("", ".truth"))
    strokes = np.full(np.multiply(truth.shape, n_tiles), 255, dtype=np.uint8)
    strokes[20:256:44, :256] = truth[20::44]
    more = (0, 256 * (n_tiles - 1))
    return np.pad(pixels, more, "symmetric"), np.pad(truth, more, "symmetric"), strokes


def read(path):
    return np.array(Image.open(path))


def run(folder=None):
    cases = defaultdict(list)
    for path in sorted(folder.glob("*.strokes.png")) if folder else ():
        name = path.name.removesuffix(".strokes.png")
        files = (folder / f"{name}{kind}.png" for kind in ("", ".truth", ".strokes"))
        cases[name.rpartition("_")[0]].append([read(each) for each in files])
    n_families = len(cases)
    for n_tiles in (1, 4):
        cases[f"Three textures, {256 * n_tiles} x {256 * n_tiles}"].append(patchwork(n_tiles))

    heading("Strokes", "Dice", "Forest's Dice", "ms", "Forest's ms", "Times as fast", "Target")
    scores = []
    with threadpool_limits(1):
        for method in (texture, forest):  # to warm up
            scored(method, *patchwork(1))
        for name, own in cases.items():
            (ours, ms), (theirs, their_ms) = (
                np.mean([scored(method, *case) for case in own], axis=0)
                for method in (texture, forest)
            )
            is_met = their_ms >= LEAST_SPEED_UP * ms and ours >= theirs
            row(name, f"{ours:.3f}", f"{theirs:.3f}", ms, their_ms, their_ms / ms, verdict(is_met))
            scores.append((ours, theirs))
    if n_families:
        means = np.mean(scores[:n_families], axis=0)
        row("Mean of the families", *(f"{mean:.3f}" for mean in means), "", "", "", "")


if __name__ == "__main__":
    run(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
