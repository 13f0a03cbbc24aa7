from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.segmentation import LESSON
from chanviz.lessons.segmentation.params import Params

INSTRUCTIONS = {
    "compare": "Drag a **threshold** to sort the pixels by their grey level.",
    "paint": "Choose a region and **paint** a few strokes on it. The map follows.",
    "bands": "Drag the **probe** over the image, and find its pixel among the two **bands**.",
    "gain": "Drag the **probe** across the image, and switch the **gain** on and off.",
}
PROBING = "Drag the **probe** over the image to follow one pixel."
TEXTURE_INSTRUCTION = (
    "**Paint** a stroke on each region, and see which **feature** tells them apart."
)
TEXTURE = r"""
Brick and grass can have the same mean grey. What differs is the pattern around each pixel. So we
measure **features** $f$ there: the level $q$, three **blurs**, and, at a fine and a coarse scale,
**edges** (the gradient’s length), **spots** and **lines** (the mean and the spread of the
curvatures) and **roughness** (the energy of the finest detail).

Each bar is the share of a feature’s variance that lies between your regions: the score that Otsu’s
thresholds make greatest. Drag the ring to another bar to see that feature. One short stroke
flatters the coarse features, which barely change along it, so paint in several places.

The map uses all features at once. Each region’s density is a mixture of two Student $t$
distributions, whose heavy tails forgive a pixel that you did not foresee. It is fitted to your
strokes, and once more with the pixels that resemble them. Then come Bayes’ rule and the Potts
prior, as before. The level counts twice, because it alone is sharp at a border, so the posterior is
too sure. Under **Save**, the **learned model** can be applied to other images with
`chanviz segment`. This method is ours, and is not in the chapter on independent random fields."""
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
6. **Texture** learns from your strokes what lies around a pixel too: blurs, edges and roughness.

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
so they flatter the score a little. The method **Texture** also learns the pattern around
a pixel.""",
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
    "bands": r"""
A **band** is one measurement at each pixel: a colour, a fluorescence channel, or T1 beside T2. With
two bands a pixel is a point in a plane, and segmenting is the problem of the lesson on decision
boundaries. The **joint histogram** counts the pixels in each cell of that plane. A cell is stronger
the more it holds, on a logarithmic scale.

The pale areas are the **decision regions**. Choose a **Method** and watch their borders. Thresholds
see only brightness, so theirs are parallel lines. Gaussians give conics, which can part two colours
of equal brightness.

With more than two bands the regions are solids, and we draw one flat **cut** through them: the one
through the probe. The histogram still counts pixels from above and below that cut. So its colours
can cross a border, and two regions that overlap here may lie apart in another band.""",
    "gain": r"""
A scanner’s coil or a lamp makes one material brighter here than there, so the regions’ levels
overlap and no threshold suits the whole image. The chapter on independent random fields calls such
a field **inhomogeneous**: the marginal depends on the site.

We model that as a smooth **gain** $b(r)$ that multiplies every level, and fit a quadratic
in $\ln b$ to pairs of pixels that look alike. Dividing by it brings the peaks back. **Auto gain**
keeps a field only if the data support it, though a sky or a glow that belongs to the scene can pass
for one.""",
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
    if params.shows_features:
        return TEXTURE_INSTRUCTION
    has_thresholds = "otsu" in (params.method, params.rival)
    if params.view == "compare" and not has_thresholds:
        return PROBING
    return INSTRUCTIONS.get(params.view, PROBING)


visit = show_lesson(LESSON, instruction)
explain(TEXTURE if visit.params.shows_features else EXPLANATIONS[visit.params.view])
