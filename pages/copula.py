from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.copula import LESSON

EXPLANATION = r"""
**Uniformization** replaces each value by its rank, $u = (\text{rank} - \frac12) / M$. Both margins
turn flat, whatever they were, and what remains is the **copula**. Its density $c$ is 1 everywhere
for independent variables, and 2 where pairs are twice as common as independence would make them.
The histogram counts the pairs in the grey cells. The channels $k$, each of area $w$ and one cell
apart, share every pair among neighbours: steadier, but peaks come out lower. Change a margin:
Pearson’s coefficient moves, as it would on a log scale. The copula and the **rank correlations** of
Spearman and Kendall stay, unless the margin has ties.

A correlation only asks whether one variable rises with the other, so it misses the valley, the wave
and the cross. The **Bayes factor** compares how well two models predicted the cells’ counts: any
probabilities at all, or a product of two margins. It can favour independence too. It sees nothing
finer than a cell, and more cells need more points, so try several numbers of bins.

**Ties** ranked in the order of the rows would draw a diagonal that is not there. The pictures
spread them at random, separately on each axis. The factor keeps them in one bin, and discounts what
it would read from two lopsided margins alone.

Felsberg’s book points to the marginal distribution of the data for choosing a copula. The
estimates, the factor and the treatment of ties here are standard results or our own, and are not
taken from it.
"""

show_lesson(LESSON, "Drag the **ring**, then **play** the ranking.")
explain(EXPLANATION)
