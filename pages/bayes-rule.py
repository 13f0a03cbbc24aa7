from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.hosts.streamlit.session import literal
from chanviz.lessons.bayes_rule import LESSON

# Each place in a text has its words for fish, and for classes with other names.
WORDS = {
    "arrival": ("A fish comes down the belt", "A new case arrives"),
    "case": ("fish", "case"),
    "measure": ("how light the fish is", "its feature $x$"),
    "feature": ("lightness", "$x$"),
    "target": ("a sea bass", r"the second kind, $\omega_2$,"),
}
EXPLANATIONS = {
    "priors": r"""
{arrival} and you may not look at it. All you know is how common each kind is: the **priors**. The
best you can do is always to name the commonest, and you are wrong about each {case} of another
kind.""",
    "likelihoods": r"""
Now measure {measure}. Each kind has its own density of {feature}, the **likelihood**
$p(x \mid \omega)$. **Maximum likelihood** (ML) names the kind whose curve is highest at $x$. It
ignores the priors, as if all kinds were equally common.""",
    "posteriors": r"""
Multiply each likelihood by its prior and scale the products to sum to 1: that is **Bayes’ rule**,
and the results are the **posteriors**. **Maximum a posteriori** (MAP) names the largest. Against
ML, which uses no priors, its threshold shifts toward the rarer kind.""",
    "decision": r"""
Wherever a rule names one kind, the curves of the others are mistakes, so the error is an **area**.
Move your threshold until the hatched part is gone, and it sits where the curves cross. What is left
is the **Bayes error**, which no rule can beat. With unequal spreads the wider kind also wins far
out on the other side, which takes a second threshold.""",
    "loss": r"""
Mistakes need not cost the same. The **conditional risk** of a decision $a$ is its loss $\lambda$
averaged over the posteriors, and the best rule takes the lowest at each $x$. Make one kind dear to
miss and its region grows: more errors, but less **risk**. The whole loss matrix is under More
settings.""",
    "reject": r"""
A doubtful {case} can go to a person, at a fixed cost. **Chow’s rule** rejects wherever every
decision risks more than that. The cheaper rejecting is, the further the rule moves down the
**error–reject curve**. Past some cost it never rejects.""",
    "roc": r"""
Call finding {target} a detection. Every rule has a rate of true and of false detections: its
**operating point**. No rule gets above the solid **ROC curve**. With two kinds, priors and losses
slide the Bayes rule along it, and a single threshold follows the dashed curve.""",
}

THRESHOLD = "Drag the **ring** on the upright line to move your threshold, or drag the **curves**."
INSTRUCTIONS = {
    "priors": "Drag the **bars** to change how common each kind is.",
    "likelihoods": "Drag the **probe**, or the curves by their **peaks** and **flanks**.",
    "posteriors": "Drag the **probe**, and slide the **priors**: how common each kind is.",
    "decision": THRESHOLD,
    "loss": "Slide what each **mistake** costs, and watch the best decision move.",
    "reject": "Slide the **cost of rejecting**, and watch the grey band of doubt.",
    "roc": THRESHOLD,
}

params = show_lesson(LESSON, lambda params: INSTRUCTIONS[params.step]).params
words = {key: fish if params.is_about_fish else other for key, (fish, other) in WORDS.items()}
explain(
    EXPLANATIONS[params.step].format(**words),
    "The fish and their lightness are invented. All rates are exact."
    if params.is_about_fish
    else f"The axis is {literal(params.axis_name)}. All rates are exact for these curves, and "
    "the same in any unit of the feature. They are not counted on data.",
)
