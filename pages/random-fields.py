from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.random_fields import LESSON

EXPLANATIONS = {
    "sample": r"""
In an **independent random field** each site $r$ of the lattice draws its grey level $q$ from a
**marginal** $P_r$, whatever its neighbours drew, so the probability of an image is a product over
sites. A **homogeneous** field has one marginal for all sites. In a **piecewise-homogeneous** field
a **region map** $m$ gives every site exactly one label $\ell$, and each region has its own
$P(q \mid \ell)$; a region need not be connected. In an **inhomogeneous** field the marginal may
differ at every site. Its sufficient statistics are then the pixels themselves, or their indicators
$\delta(g(r) - q)$, each of which picks one **potential** $V = -\ln P$. Written so, the field is an
exponential family, of the simplest kind. For continuous signals, densities take the place of the
bars.

Those definitions are from the chapter on independent random fields.
The bells, the drift from left to right and the way of sampling
are ours: each site keeps one uniform number $u$ and takes the level at which its cumulative
probability passes $u$, so a small drag changes few pixels. Move the **probe** on the image to watch
one site (**Panels** has a figure of its draw),
and use **Free shape** for a marginal of any shape. The mean log-likelihood of the samples
is minus the field’s entropy.
""",
    "likelihood": r"""
The **conditional histogram** $h(q \mid \ell)$ counts the sites of region $\ell$ that have level
$q$. Equal factors can be collected, so the log-likelihood is minus the inner product of these
counts with the **potentials**. It depends on the image through nothing else: given the map the
histograms are **sufficient statistics**, as the chapter on independent random fields puts it.

Our experiment makes that visible. **Shuffle** or **Sort** the pixels within their regions: the
picture changes, the dots stay on the bars, and the likelihood is the same to the last digit. **Mix
regions** changes the histograms, and the likelihood with them. In an inhomogeneous field even a
shuffle within regions matters, since a pixel that moves meets another marginal.
""",
    "texture": r"""
The chapter on independent random fields warns that they describe little, and are used because they
are easy to learn.
This experiment of ours shows how little. The best homogeneous field for the image has its histogram
as the marginal, and that field finds the real image and its shuffled pixels **exactly as likely**.
Its own samples look like the shuffle.

What is lost is how pixels depend on one another. In the real image neighbours are alike, and a
regular pattern brings the **correlation** back at its period. Under a homogeneous independent field
it is zero at every distance. Describing texture takes statistics of pairs of sites, as in a Markov
random field.
""",
    "learn": r"""
Learning is counting, which is why the chapter on independent random fields calls it easy.
Given an image and its map, the marginal
of **maximum likelihood** (ML) is each region’s histogram divided by its total. A level that was
never seen gets probability 0 and an infinite potential, so **one pixel** of that level makes a
whole new image impossible. More data shrinks the damage, but a rare level can stay unseen among
thousands of pixels.

The remedy is our addition. A **Dirichlet prior** adds $\alpha$ to every count, and the mean of the
posterior is never 0. With few pixels the prior flattens the marginals; with many, the two estimates
meet. Whiskers hold 90% of the posterior. Both estimates are scored on a second image from the same
field. Flatten the marginals until no level is rare, show it enough pixels, and ML recovers.
""",
    "decide": r"""
Each pixel drew its grey level by chance, from its region’s **marginal**, whatever its neighbours
drew. That is an **independent random field**; the Sample view shows how it is made.
Here we run it backwards: hide the map, and give each pixel the region that **Bayes’ rule** finds
most probable for its level, with the regions’ shares as priors. The solid bars are the probability
that goes to another region, and their sum is the **predicted error**, known before any image is
drawn. The **counted** error scatters around it; about 19 samples in 20 fall within two standard
deviations.

In a piecewise field with its true marginals, no rule that sees only a pixel’s level can expect to
do better. With drift, the bars are those of the probe’s column alone. The learnt rules, which come
with the panel of errors, show the price of little data on an image they have not seen.
The specks that remain are plain to the eye,
which uses neighbours; so does the Potts prior in the segmentation lesson. This view is ours.
""",
}

INSTRUCTIONS = {
    "sample": "Drag a **peak**, or paint the **map**.",
    "likelihood": "Press **Sort** or **Mix regions**, and watch the likelihood.",
    "texture": "Slide the **share** of pixels that are shuffled.",
    "learn": "Slide the number of **pixels** to learn from.",
    "decide": "Drag two **peaks** closer together.",
}

visit = show_lesson(LESSON, lambda params: INSTRUCTIONS[params.view])
explain(EXPLANATIONS[visit.params.view])
