"""Three filters on one noisy signal or image, each at the setting that suits it best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from chanviz.cache import Cache, cached
from chanviz.lessons.smoothing.params import Params
from chanviz.maths.arrays import Bools
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import psnr
from chanviz.maths.denoising.tuning import Score, Setting, best_setting, smoothed

Hints = Callable[[str], Sequence[Setting]]


def asked_settings(params: Params) -> dict[str, Setting]:
    """A 0 asks for the best."""
    return {
        "channels": (params.n_channels, params.sigma),
        "gaussian": (params.gaussian_sigma,),
        "median": (params.median_size,),
    }


@dataclass(frozen=True, eq=False)
class Filtered(Cache):
    """`confidence` is the channel filter's alone."""

    setting: Setting
    values: Reals
    mask: Bools | None
    psnr: float
    confidence: Reals | None = None


@dataclass(frozen=True, eq=False)
class Contest(Cache):
    """Levels run from 0 to 1."""

    clean: Reals
    values: Reals  # with the noise
    mask: Bools | None
    noise: float
    outliers: float
    tuned: dict[str, Filtered] = field(default_factory=dict)

    def entries(self, params: Params, hints: Hints | None = None) -> dict[str, Filtered]:
        """With `hints`, a filter that is not yet tuned tries only the settings that they give."""
        asked = asked_settings(params)
        return {name: self.entry(name, setting, hints) for name, setting in asked.items()}

    def entry(self, name: str, asked: Setting, hints: Hints | None = None) -> Filtered:
        """The zeros in `asked` are filled in from the best setting."""
        if not all(asked):
            best = self.best(name, hints)
            if not any(asked):
                return best
            asked = tuple(own or other for own, other in zip(asked, best.setting, strict=True))
        return self.derived(filtered, name, asked)

    def best(self, name: str, hints: Hints | None = None) -> Filtered:
        settings = hints(name) if hints and name not in self.tuned else []
        if settings:
            return max(
                (self.derived(filtered, name, each) for each in settings), key=lambda f: f.psnr
            )
        if name not in self.tuned:
            tried = cached()(partial(filtered, self, name))
            self.tuned[name] = tried(_search(self, name, lambda setting: tried(setting).psnr))
        return self.tuned[name]


def filtered(contest: Contest, name: str, setting: Setting) -> Filtered:
    values, confidence = smoothed(contest.values, name, setting, contest.mask)
    return Filtered(
        setting, values, contest.mask, psnr(values, contest.clean, contest.mask), confidence
    )


def _search(contest: Contest, name: str, score: Score) -> Setting:
    return best_setting(name, score, contest.values.ndim, contest.noise, contest.outliers)
