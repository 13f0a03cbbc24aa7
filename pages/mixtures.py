from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.mixtures import LESSON
from chanviz.lessons.mixtures.params import N_RANDOM_STARTS

EM = rf"""
A **mixture** makes each point by choosing a group, or **component**, with probability $w_k$ and
drawing from it. Nobody tells us which one, so **EM** (expectation–maximisation) alternates.
The **E-step** is Bayes’ rule: the
**responsibility** $r_k(x)$ is the posterior that component $k$ made $x$. The **M-step** refits each
component to all points, weighted by those responsibilities: a mean and covariance for a Gaussian, a
median and mean distance for a Laplacian. Ellipses lie at Mahalanobis distance 2.

No step lowers the likelihood, but EM climbs only the nearest hill. The **unlucky** start is the
worst of {N_RANDOM_STARTS} random ones, and tends to end on a **local optimum** below the dashed
line, which is the best of several other starts. More components can always fit better, so **BIC**
$= p \ln n - 2 \ln L$ charges for each of the $p$ parameters. Its chart takes the best end of all
starts, yours included.
"""
FEATURES = r"""
EM fits **all the ticked columns** at once. The picture is their **principal plane**: the two
directions of most variance, after each column is standardised. A point has the colour of its group
in all the features. The ellipses and the shading know only the plane, so a point can lie in
another group’s shade.
"""
WAVELETS = r"""
A **wavelet coefficient** $c$ is a difference between neighbouring patches of an image. Most patches
are smooth and a few hold an edge, so most coefficients are near 0 and a few are huge. One narrow
and one wide component, both held at 0, describe that. On a log axis a Gaussian falls like a
parabola, and a Laplacian $\mathcal{L}(0, b) = e^{-|c|/b} / 2b$ only like a straight line.

Both mixtures have three parameters and are fitted to a random half of the coefficients. The other
half is **held out** to judge them. Laplacians often win on pictures with sharp edges. Where noise
dominates, Gaussians can: try other images. Winning is not being right: far out, both may expect too
few coefficients.
"""
START = "**Play** improves the guess step by step. Drag a **ring** to guess anew."
TAIL = "Drag the **ring** to move the tail."
EXPLANATIONS = {"plane": EM, "line": EM, "features": FEATURES + EM, "wavelets": WAVELETS}

visit = show_lesson(LESSON, lambda params: TAIL if params.view == "wavelets" else START)
explain(EXPLANATIONS[visit.params.view])
