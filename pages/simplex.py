from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.simplex import LESSON
from chanviz.lessons.simplex.params import Params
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
Divide three amounts by their sum and only their proportions are left: one point of the triangle, a
**composition**. Rows near a corner are mostly that part. To read a share, follow a grid line to the
scale whose arrow points at that part’s corner. Tick several columns for one corner to add them up.

A group’s **geometric centre** is the geometric mean of each part, scaled to sum to 1. Unlike the
plain mean, it keeps the ratio of two parts the same whichever third part you choose.

Two models describe how a group scatters. The **Dirichlet** has three numbers $\alpha_n$: they set
its mean and one overall spread, so it cannot follow a trend. The **logistic-normal** has five: it
takes $\ln(P_1 / P_3)$ and $\ln(P_2 / P_3)$ as Gaussian, so it can stretch and bend. Each model’s
two curves hold 50% and 95% of its probability. They show where rows fall, not how well the centre
is known.

More numbers nearly always fit the same rows better. So each model is fitted to four fifths of the
rows and scored on the other fifth, five times over. A model is called **better** only if its lead
is larger than the lead’s 95% margin.
"""


def instruction(params: Params) -> str:
    if DATA.is_used(params):
        return "Point at a row to read it, or drag across the triangle to zoom."
    return "Drag the shares **P**, or slide the sample size."


visit = show_lesson(LESSON, instruction)
explain(TABLE if DATA.is_used(visit.params) else HISTOGRAMS)
