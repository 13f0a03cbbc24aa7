from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.retrieval import LESSON
from chanviz.maths.texture import BAND_NAMES, N_BINS

EXPLANATION = rf"""
The patch $x$, called the **query**, and each tile $m$ are reduced to two lists of numbers: one for
brightness and one for texture. The **histogram** of {N_BINS}
grey levels, on a square-root scale, knows how bright a tile is, but not how its pixels are
arranged. The **wavelet** transform splits it into {len(BAND_NAMES)} sub-bands of detail, each
mostly near zero with a few large values at edges. A narrow and a wide component fit that shape, and
their weights and scales describe the texture, whatever its brightness. The two features make
different mistakes, so their **fusion** can beat both. Under Panels, the share of right matches
shows that on average the gain is small, and that a poor weight loses more.

Ranking by distance is Bayes’ rule with equal priors and a Gaussian around every tile. Round
Gaussians give the **Euclidean** distance. A shared covariance $\Sigma$ gives the **Mahalanobis**
distance, which forgives the ways in which tiles of one picture tend to differ; it is learnt without
the query’s own picture.

Histograms can also be ranked by a **divergence** from the [comparison lesson](compare). Plug-in KL
is infinite for any tile that lacks one of the query’s grey levels, and those tiles tie. The others
compare Dirichlet posteriors and are always finite. They treat pixels as independent, which
neighbours are not, so trust their order and not their size.

**Precision at $k$** is the share of the first $k$ results that come from the query’s picture, among
tiles that share no pixel with the query. It is harsh on photographs, where a coat is meant to find
the sky, and undefined for an image of your own.
"""

show_lesson(LESSON, "Drag the **yellow square** to search for another patch.")
explain(EXPLANATION)
