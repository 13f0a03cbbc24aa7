"""The confusion matrix: its squares, its numbers and its names."""

import numpy as np
import pytest

from chanviz.figures.matrix import confusion_figure
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from tests.lessons.looking import places, trace

NAMES = [f"Stage {stage} cancer, early" for stage in ("I", "II", "III", "IV", "V", "VI")]


@pytest.mark.parametrize("size", range(2, 7))
@pytest.mark.parametrize("as_shares", [False, True])
@pytest.mark.parametrize("n_rejects", [0, 1])
def test_squares_show_the_shares_and_keep_clear_of_the_digits(size, as_shares, n_rejects, rng):
    counts = rng.integers(1, 50, (size, size + n_rejects)) ** 3
    counts[0, 1:] = 0
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure = confusion_figure(shares if as_shares else counts, NAMES[:size], LIGHT)
    numbers, feet = trace(figure, "counts"), places(figure, "counts").reshape(size, -1, 2)
    assert numbers["textposition"] == "top center"
    line_height = 1.2 * numbers["textfont"]["size"] * size / 170  # on a plot 170 px high
    largest = np.ptp(places(figure, "decided 0")[:5], axis=0).prod()
    for column in range(size + n_rejects):
        outlines = places(figure, f"decided {column}").reshape(size, 5, 2)
        np.testing.assert_allclose(np.ptp(outlines, axis=1).prod(1), largest * shares[:, column])
        assert (outlines[..., 1].max(axis=1) < feet[:, column, 1]).all()
        assert (outlines[:-1, :, 1].min(axis=1) > feet[1:, column, 1] + line_height).all()

    given = without_layers(figure, ["result"])["data"]
    assert {each["name"].split()[0] for each in given} == {"cells", "row", "column"}
    for side in ("row", "column"):
        assert len({trace(figure, f"{side} {k}")["text"][0] for k in range(size)}) == size
