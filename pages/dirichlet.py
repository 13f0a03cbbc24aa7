from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.dirichlet import LESSON

EXPLANATION = r"""
Each bin has an unknown share $P_n$, and the picture shows how strongly we believe in each possible
$P$. The **prior** is the belief before counting, and the **posterior** is the belief after it.

The likelihood of the counts is proportional to $\prod_n P_n^{c_n}$, and a Dirichlet prior to
$\prod_n P_n^{\alpha_n - 1}$. Multiplying them just adds the exponents, so the posterior is a
Dirichlet again. A prior that keeps its family in this way is called **conjugate**. Thanks to
conjugacy, learning needs no integral: add the counts to $\alpha$, which acts like counts seen
before. Today’s posterior can be tomorrow’s prior, and the order of the observations does not
matter.

The Γ functions only scale the density so that it integrates to 1. With $M$ observations in $N$
bins, the posterior’s parameters sum to $M + N\alpha$. Equation 6.10 of Felsberg’s book prints this
sum without brackets, so it reads as $\Gamma(M + \alpha)$. The form above, with $\Gamma(M +
N\alpha)$, is the one that integrates to 1.

The **maximum-likelihood** point $c/M$ listens to the data alone. The **mean** is pulled toward the
prior. It is the estimated share, and also the chance of each bin at the next trial. The **mode**
is the peak. With many observations the three meet. Under **Panels**, *Means and 95% intervals*
writes out each bin’s mean and the range that holds 95% of the belief about it.

On the triangle, the contours are the smallest regions that hold 50, 80 and 95% of the belief. Hover
for the density: it refers to $dP_1\,dP_2$, so a flat triangle has density 2. Where
$c_n + \alpha_n < 1$ the density is infinite along an edge, and a region of any size clings to it;
the close-up then uses a logarithmic axis.

The **evidence** $p(c)$ is the probability that the prior gave to exactly these counts; $B$ is
the multivariate Beta function. The **predicted** histogram averages over the whole
posterior, so its counts vary more than they would for a known $P$.
"""

show_lesson(LESSON, "See which true shares are believable. Drag a **bar**, or press Play to count.")
explain(EXPLANATION)
