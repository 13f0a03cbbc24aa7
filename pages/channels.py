from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.channels import LESSON
from chanviz.lessons.channels.params import Params

EXPLANATIONS = {
    "encode": r"""
A histogram drops a value into one bin and forgets where in the bin it was. A **channel
representation** shares it among overlapping bins, and the proportions remember the position: one
value **decodes** exactly. Choose the rectangular kernel to get the histogram back, with its error
of up to half a bin.

Several values add up in one vector. Each local maximum of the bars is a **mode**, and the sum of
the coefficients around it is its **evidence**. Under cos², two values within 1.5 spacings merge
into one mode between them, from 2 they are told apart, and from 3 both are exact. So near values
are averaged, and an outlier is left alone. Channels as soft histograms are from Felsberg’s
*Probabilistic and Biologically Inspired Feature Representations*; these distances are our own
measurements.
""",
    "sample": r"""
Every value is shared among three overlapping cos² channels, and the shares add up to one **channel
vector**. The curve is read back from that vector alone. Its peaks are the **modes**, and the sum of
the three channels under a peak is its **evidence**: about how many values lie there. A small sample
has peaks by chance, so a peak counts only if the dips beside it are too deep for chance.

Bearings, clock times, weekdays and months go round: 359° lies next to 1°, and their plain mean of
180° points the wrong way. Choose the **period**, and the channels close into a ring.

The **95% intervals** come from the calibrated posterior that the view **Uncertainty** tests, here
with a prior that weighs as one value. A mode’s interval is that of the curve’s peak. Wide channels
move the peak of a skewed sample toward its long tail, so try other numbers of channels. Decoding is
from Felsberg’s book; the test of the peaks and the intervals are ours.
""",
    "density": r"""
Where the bins begin is an arbitrary choice, yet the **histogram** changes with it. The **frequency
polygon** joins the tops of the same bars, so it inherits their jumps. Soft channels change
gradually. The **linear** density adds up the kernels, which blurs twice: it is the steadiest, and
too flat. The **maximum-entropy** density is the most even one that encodes to the same
coefficients. It undoes the blur, at the price of more noise and more movement; a hundredth of the
sample, or one sample if that is more, is added evenly to keep it finite.

Bins and channels have the same spacing here. *Moved* and *misplaced* are half the area between two
curves. Felsberg’s book relates channels to histograms and kernel density estimates; this comparison
is ours.
""",
    "uncertainty": r"""
**Felsberg’s book** (section 6.1) treats a histogram as multinomial: any two bins compete for
samples, so they covary negatively, and the posterior is $\mathrm{Dir}(c + \alpha)$. It ends by
warning that overlapping kernels break this. Here you see how. One sample feeds neighbouring
channels together, so with enough channels they correlate **positively**, and each varies less than
a count. Intervals from $\mathrm{Dir}(c + \alpha)$ are then too wide: for ten cos² channels on a
circle, a promised 95% is really 99.6%. The linear kernel is affected too; what keeps a histogram’s
statistics is interpolating *after* counting.

**The correction is ours, and goes beyond Felsberg’s book.** Put a Dirichlet-process prior of mass
$A = N\alpha$ on the density itself. The posterior mean and covariance of $P$ are then exact, and an
interval comes from the Beta distribution with those moments. It holds for sums of channels too, and
for the rectangular kernel it *is* $\mathrm{Dir}(c + \alpha)$. With only a few samples in a channel,
neither method keeps its promise exactly.
""",
    "triangle": r"""
Three coefficients that sum to 1 are a point of the triangle, the simplex of Felsberg’s section 6.1.
A histogram puts one value at a **corner**. Three cos² channels put it on the **inscribed circle**,
because the squares of its shares always add up to ½. The mean of several values lies inside: its
direction is their mean angle, and its distance from the centre says how well they agree.

No sample can reach the corners outside the circle, although a Dirichlet puts belief there. Try the
other kernels for other shapes. This observation is ours.
""",
}


def instruction(params: Params) -> str:
    if params.view == "sample":
        return "Paste your own values, or slide the number of **channels**."
    return "Drag a **ring** and watch the bins."


visit = show_lesson(LESSON, instruction)
explain(EXPLANATIONS[visit.params.view])
