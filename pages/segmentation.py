from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.segmentation import LESSON
from chanviz.lessons.segmentation.params import Params

INSTRUCTIONS = {
    "compare": "Drag a **threshold** to sort the pixels by their grey level.",
    "paint": "Choose a region and **paint** a few strokes on it. The map follows.",
    "gain": "Drag the **probe** across the image, and switch the **gain** on and off.",
}
PROBING = "Drag the **probe** over the image to follow one pixel."
EXPLANATIONS = {
    "compare": r"""
Each method adds one idea.

1. **Thresholds** cut the histogram. The automatic ones (Otsu’s) explain the most variance.
2. A **mixture** gives each region a Gaussian or Laplacian marginal, fitted by EM, and decides by
   Bayes’ rule.
3. **Strokes** replace the assumed shapes by the histograms of pixels that you paint.
4. A **gain field** lets the marginals vary smoothly from place to place.
5. A **Potts prior** expects neighbours to agree. This method also learns marginals of any shape,
   and may blur the image slightly first.

The **match** with the true map is the mean Dice score, which the Errors view explains.
Choose a **Method**, and add the other method’s map under **Panels**. Put one method on both sides,
and the left map stays untouched by your settings. A marginal for each
region, and marginals that vary with place, come from the chapter on independent random fields.
Otsu’s thresholds and the Potts prior are standard; the way they are combined is ours.""",
    "paint": r"""
Choose a region and paint a few strokes on it, with mouse or finger. Given a map, the chapter on
independent random fields learns each marginal by counting;
strokes are a small piece of that map. We smooth the counts, and the
**Strokes** method gives every region the same prior. In colour each region gets a small mixture of
Gaussians.

Painted pixels keep their region, and regions take the numbers that you paint. The **gain field**
method learns from the strokes after levelling the image. The **Potts** method keeps its own
marginals for as long as they agree with your strokes. The **Example** dabs come from the true map,
so they flatter the score a little.""",
    "probe": r"""
Drag the **probe**. Each region’s marginal gives the pixel’s level a **likelihood**, and Bayes’ rule
turns these into a **posterior**; with three regions that is a point of the simplex. The map takes
the nearest corner. The posterior’s entropy is the **uncertainty**, which gathers along borders.
Thresholds have none: they just decide.

Under the **Potts prior** every neighbour that agrees adds the strength $\beta$ to a region’s
log-probability, which moves the point from ○ to ●. Switch **Smoothing** off and slide the strength:
a little removes specks, and too much erases thin structures. This posterior is a mean-field
approximation, and tends to be too sure. The prior is not in the chapter on independent random
fields, whose pixels ignore their neighbours.""",
    "gain": r"""
A scanner’s coil or a lamp makes one material brighter here than there, so the regions’ levels
overlap and no threshold suits the whole image. The chapter on independent random fields calls such
a field **inhomogeneous**: the marginal depends on the site.

We model that as a smooth **gain** $b(r)$ that multiplies every level, and look for the polynomial
in $\ln b$ that sharpens the histogram. Dividing by it brings the peaks back. **Auto gain** keeps a
field only if the data support it, though a sky or a glow that belongs to the scene can pass for
one.""",
    "errors": r"""
**Dice** is twice the overlap of a region with its true counterpart, divided by the sum of their
sizes. We average it over the true regions, so a thin one counts as much as a large one. Regions are
paired one to one for the best total, so a true map may number them in any order; one left without a
partner scores 0.

Most errors lie on borders, where a pixel holds some of each tissue. The brain slices come from an
average of many heads, with noise added, and are no clinical test.""",
    "fit": r"""
A histogram is seldom a sum of a few bells. The chapter on independent random fields names a better
model, the **linear combination of discrete Gaussians**. It
starts from one dominant bell $\psi$ for each region, and then describes what these miss with
further bells, of positive and of negative weight. The **misfit** is the share of the pixels that
would have to change bars.

The model lies beyond the pages taught here, and our way of fitting it follows published summaries.
A closer curve does not say which region owns which correction, so no map is made from it and we
claim no accuracy for it.""",
}


def instruction(params: Params) -> str:
    has_thresholds = "otsu" in (params.method, params.rival)
    if params.view == "compare" and not has_thresholds:
        return PROBING
    return INSTRUCTIONS.get(params.view, PROBING)


visit = show_lesson(LESSON, instruction)
explain(EXPLANATIONS[visit.params.view])
