from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.compare import LESSON

EXPLANATIONS = {
    "posteriors": r"""
**Plug-in KL** takes the observed shares for the truth. A bin that happens to be empty in A is then
impossible, and one observation of it in B costs infinitely much. The posteriors allow for what was
not seen, so **KL**, its **symmetrised** sum and the **Hellinger** distance between them are always
finite. **Rényi’s** divergence is KL at order 1, and a function of the Hellinger distance at
order ½.

All of these say how different two *beliefs* are. Whether the groups really differ is another
question. With no difference, both have **one source**: the same true shares.
If there is one source, A has taught us about B, and B has the **predictive** probability
$p(B \mid A)$. If there are two, only the prior speaks, and gives $p(B)$. The **Bayes factor** is
their ratio, the last two rows of the table. It multiplies the odds that you gave to one source
beforehand. The odds beside the picture start from even odds.
""",
    "size": r"""
Follow the solid green curves, where there really is one source. **KL between the posteriors never
reaches 0**: as they move closer they also get narrower. Its mean settles near the number of
occupied bins less one, and the median, drawn here, somewhat lower. Rényi and Hellinger level off
too. **Plug-in KL** does fall to 0, but in small samples it is large or infinite whatever the truth.
The **predictive** probability shrinks in both worlds, since there are ever more histograms to share
it, so its negative logarithm, which is what is drawn, grows in both.

A divergence can thus reveal a difference, once a simulation like this one has shown what is normal.
Only the **Bayes factor** has a threshold of its own, at 1, and gathers evidence both ways. In the
grey band, from ⅓ to 3, it says that the data cannot tell. For one source it grows slowly. Two
sources that differ little first pass for one, as the example *Much alike* shows; once the
difference shows, the factor falls fast.
""",
    "alpha": r"""
The Bayes factor depends on the prior, so see whether its verdict holds over the values of $\alpha$
that you would accept. A huge $\alpha$ says that every source has equal bins; one source and two are
then the same claim, and the factor tends to 1. A tiny $\alpha$ expects a source to use a single
bin, and charges a second source for every further bin that both histograms fill.

**Empirical Bayes** takes the $\alpha$ under which the counts are most probable, here with a source
for each histogram. There may be none. If a histogram’s counts vary no more than chance makes equal
bins vary, $\chi^2 \le N - 1$, its evidence rises for ever as $\alpha \to \infty$. If it fills one
bin only, the evidence rises as $\alpha \to 0$. An $\alpha$ chosen this way uses the data twice, and
leans toward two sources.
""",
}
SOURCES = r"""
Comparing histograms through their posteriors, and the predictive probability, follow Felsberg’s
*Probabilistic and Biologically Inspired Feature Representations*. The Bayes factor and empirical
Bayes are standard tools that we add, and the simulations are ours.
"""

visit = show_lesson(LESSON, "Drag a **ring** and watch the verdict.")
explain(EXPLANATIONS[visit.params.view], SOURCES)
