from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.dirichlet import LESSON

EXPLANATION = r"""
The prior is proportional to $\prod_n P_n^{\alpha_n - 1}$ and the likelihood to
$\prod_n P_n^{c_n}$, so multiplying them just adds the exponents: $\alpha$ acts like counts seen
before the experiment. The **maximum-likelihood** point $c/M$ listens to the data alone. The
**mean** is pulled toward the prior, and is also the chance of each bin at the next trial. The
**mode** is the peak. With many observations the three meet.

On the triangle, the contours are the smallest regions that hold 50, 80 and 95% of the belief. Hover
for the density: it refers to $dP_1\,dP_2$, so a flat triangle has density 2. Where
$c_n + \alpha_n < 1$ the density is infinite along an edge, and a region of any size clings to it;
the close-up then uses a logarithmic axis.

The **evidence** $p(c)$ is the probability that the prior gave to exactly these counts; $M$ is their
total and $B$ the multivariate Beta function. The **predicted** histogram averages over the whole
posterior, so its counts vary more than they would for a known $P$.
"""

show_lesson(LESSON, "Drag the **ring** or the **bars** to change the counts, or press Play.")
explain(EXPLANATION)
