from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.smoothing import LESSON
from chanviz.lessons.smoothing.params import Params

FILTERS = r"""
Each level $x_i$ is encoded in $N$ overlapping $\cos^2$ channels $k_n$, and each channel is blurred
with Gaussian weights $w_i$. That leaves a soft histogram $c$ of the neighbours at every place,
drawn as bars. The curve over them has a peak for each **mode**, and the highest is the result.
Levels three channel spacings or more from it have no say, so outliers and the far side of an edge
are ignored, where a Gaussian filter averages them in. The **confidence** is the sum of the winner’s
three channels: it falls at edges, and with outliers that lie outside them.

The **error** is the root mean square distance from the clean original. **PSNR** is $-20 \log_{10}$
of it, in decibels. Unless you set them by hand under **More settings**,
the filters get the settings with the least error, which no filter could
know in practice. A third filter is under **Panels**. **The median can win** when
many outliers are 0 or 1, since in a median the dark
and the bright ones cancel. Narrow channels see them as rival modes, and wide ones let them into the
winner. Try the cell with a share of 0.4, raise $N$ to 10, then let the outliers take any level.

On the short signal, one misplaced edge can decide the contest. The method follows the companion
code of Felsberg’s book. The comparison is ours.
"""
OWN_IMAGE = r"""
Your image is smoothed **as it is**. Nobody knows its clean version, so the settings are chosen by a
test. From your image we make two copies whose noise is independent. Its **specks** are filled in
and put down again a few pixels aside, so the pixels under them are **held out**. Its **grain** is
measured in the flattest places, and fresh grain is added to one copy and taken from the other. Each
filter gets the first copy, and the setting that comes nearest to the second wins. These copies are
only for the test: what you see and save is your own image, filtered.

The test needs noise that is independent from pixel to pixel. Fine texture and small print can pass
for noise, so look at the result. You can set each filter by hand under **More settings**.

Upload a **clean original** to see the true errors; it does not change the settings. **Add noise**
takes your image as the clean one instead, as with the examples. The three bands of a colour image
are filtered apart. A large image is shown one part at a time, pixel for pixel, since shrinking it
would hide its noise.

**Voting** encodes each level in overlapping channels, blurs each channel, and reads back the
highest peak. The **confidence** is the winner’s share of the votes.
"""
PATCHES = r"""
A patch is **flat** if its level changes in no direction, an **edge** if in one, and a **junction**
if in two. Real patches are in between, so three shares that sum to 1 place each on a triangle, as a
histogram of three bins is placed. Drag the probe on the triangle to find the patch nearest to that
mix.

$e_1 \ge e_2$ are the eigenvalues of the structure tensor: the gradient’s outer product, averaged
over the patch. $e_0$ is $e_1$ on a straight step as high as the **half-flat step**. Noise and
texture change in every direction, so they count as junctions; compare the noisy image with the
smoothed one. Blunt corners, and junctions with one faint arm, count mostly as edges.

Felsberg’s book points to this triangle, from Felsberg, Kalkan and Krüger (2009). The formula for
the three shares is ours.
"""
EXPLANATIONS = {"image": FILTERS, "own": OWN_IMAGE, "signal": FILTERS, "dimension": PATCHES}
INSTRUCTIONS = {
    "image": "Slide the **specks** up.",
    "own": "Drag a box on a picture to **zoom** in, then **save** the result.",
    "signal": "Drag the **probe** across a jump, and watch the winner change.",
    "dimension": "Drag the **probe** onto an edge or a corner.",
}


def topic(params: Params) -> str:
    return "own" if params.view == "image" and params.is_as_given else params.view


visit = show_lesson(LESSON, lambda params: INSTRUCTIONS[topic(params)])
explain(EXPLANATIONS[topic(visit.params)])
