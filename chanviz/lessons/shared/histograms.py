"""The limits on histograms and their priors, which the Dirichlet and compare lessons share."""

from typing import Annotated

from pydantic import Field

from chanviz.engine.params import Commas, Whole

MOST_BINS = 20
MOST_COUNT = 10**9
LEAST_ALPHA, MOST_ALPHA = 0.001, 1000

Counts = Annotated[tuple[Annotated[int, Field(ge=0, le=MOST_COUNT), Whole], ...], Commas]
