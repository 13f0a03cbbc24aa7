import streamlit as st

from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.boundaries import LESSON, textbook
from chanviz.lessons.boundaries.params import Params

EXPLANATION = r"""
Each class gives a new case a **score**, its discriminant, and the highest score wins. That is the
class with the largest posterior. Deciding so makes the fewest mistakes that any rule can: the
**Bayes error**. For classes set by hand it is integrated, not simulated. A score is the logarithm
of prior times likelihood, less a constant, so it is often negative. Only differences matter.

With a **loss** for each kind of mistake, the best decision is the one of least expected loss, and
**rejecting** is one more decision at a fixed price. The ellipses lie at **Mahalanobis distances** 1
and 2: one and two standard deviations from the centre.

Under More settings you can type **your own classes** in any units: means, covariance matrices,
priors, losses and the names of the features. The axes follow. The penguins’ centres and
ellipses are rounded from the Palmer penguins table, which is in the Table menu.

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
ALL_FEATURES = r"""
The rule now uses **all the ticked columns**, with one Gaussian for each class. It is judged by
**cross-validation**: each tenth of the rows is decided by a rule that was fitted to the other nine.

No picture can show so many features, so the rows are projected. **Fisher’s plane** is the one in
which the class centres lie furthest apart, compared with the spread within the classes. Two classes
have only one such direction. The **principal plane** has the most variance, and ignores the
classes. A ring marks a mistake of the *full* rule. The regions belong to another rule that sees
*only the plane*, so a point without a ring can lie in a wrong region.

More features are not always better, because each must be learned from the same rows. The curve
shows the error with the **best columns**, added one at a time, and with the first **principal
components**. They are chosen again inside each fold. If they were chosen on all the rows, even pure
noise would seem to tell the classes apart. For the same reason, the lowest point of the curve is a
little too hopeful.
"""


def instruction(params: Params) -> str:
    if params.uses_all_features:
        return "Tick the **columns** that the rule may use. Point at a row to see its decision."
    probe = "Drag the **probe** ◆, a new case to classify."
    return probe if params.data else f"{probe} The coloured rings reshape a class."


visit = show_lesson(LESSON, instruction)
explanation = ALL_FEATURES if visit.params.uses_all_features else EXPLANATION
rows = [textbook.HEADINGS, ("---",) * 4, *textbook.many_feature_cases()]
with explain(explanation).expander("Textbook cases with more than two features"):
    st.markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))
