from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.simplex import LESSON
from chanviz.lessons.simplex.toolbar import DATA

HISTOGRAMS = r"""
A share that is truly $P_n$ comes out a little different in each sample of $M$ trials. Its typical
**wobble** is the standard deviation $\sqrt{P_n (1 - P_n) / M}$.

Probabilities that sum to 1 fill a **simplex**: an interval for two bins, a triangle for three, a
tetrahedron for four. Five need a fourth dimension, so press Play to see that shape’s shadow turn.

Put a weight $P_n$ on each corner $v_n$, and the shape balances at the point $P = \sum_n P_n v_n$.
So the shares are called the point’s **barycentric coordinates**, from the Greek for “centre of
weight”. Each is 1 at its own corner and 0 on the opposite side, and a guide line carries it to its
scale.

A histogram $c$ of $M$ trials is the point $c/M$. It can land only on a lattice, with multinomial
probability $M! \prod_n P_n^{c_n} / c_n!$. A trial that falls in one bin is missing from the others,
so the **covariances are negative**. At a corner every trial has the same outcome and the **variance
vanishes**. The ellipse would hold 95% of a Gaussian with this covariance; for a small $M$, or near
an edge, that is only roughly true of the cloud.
"""
TABLE = r"""
Divide three amounts by their sum and only their proportions are left: one point of the triangle.
Rows near a corner are mostly that part. Size is lost, so a small and a large flower of the same
shape land on the same spot. Drag P onto a row to read it.
"""

visit = show_lesson(LESSON, "Drag the shares **P**, or slide the sample size.")
explain(TABLE if DATA.is_used(visit.params) else HISTOGRAMS)
