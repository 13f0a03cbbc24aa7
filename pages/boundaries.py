import streamlit as st

from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.boundaries import LESSON, textbook

EXPLANATION = r"""
Deciding for the largest posterior makes the fewest mistakes that any rule can: the **Bayes error**.
For classes set by hand it is integrated, not simulated. With a **loss** for each kind of mistake,
the best decision is the one of least expected loss, and **rejecting** is one more decision at a
fixed price. The whole loss matrix is under More settings. The ellipses lie at **Mahalanobis
distances** 1 and 2, the distance in the probe’s table.

An **assumption about covariances** simplifies the rule, not the truth. A *shared* covariance makes
every boundary straight. *Diagonal* ones are naive Bayes. The *identity*, with equal priors, leaves
the nearest mean. On known classes none beats *full*, but when **learning** one Gaussian per class
from few points a simpler rule can win.

With a table, the confusion matrix counts the rows that the classes were fitted to, so it is
optimistic. The **cross-validated** error holds out a tenth of the rows at a time.

A fitted covariance divides its sums of squares by $n - 1$, as R does. That estimate is
**unbiased**. scikit-learn’s QDA divides by $n$, which gives the **maximum likelihood**. Rows near a
border can then fall on the other side.
"""

show_lesson(
    LESSON,
    "Drag a class’s **centre**, the **small dots** on its ellipse, a **prior** or the **probe**.",
)
rows = [textbook.HEADINGS, ("---",) * 4, *textbook.many_feature_cases()]
with explain(EXPLANATION).expander("Textbook cases with more than two features"):
    st.markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))
