"""Links and files that have `name1` to `name4`, `origin` and `unit` among their parameters.

Their other numbers are in x = (feature − origin) / unit, on the usual axis.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationInfo, field_validator

from chanviz.engine.controls.vectors import significant
from chanviz.engine.names import Name, named
from chanviz.engine.params import Vector, Zoom
from chanviz.lessons.bayes_rule.axis import MEANS, PROBE, SDS, USUAL

_RETIRED = {"name1", "name2", "name3", "name4", "origin", "unit"}

_Level = Annotated[float, Field(ge=USUAL.left, le=USUAL.right)]


class _Saved(BaseModel, allow_inf_nan=False):
    """Its limits keep the results legal, so an error always names a value that was given."""

    means: Vector[_Level] = Field(MEANS[:2], min_length=2, max_length=4)
    sds: Vector[Annotated[float, Field(ge=0.05, le=5)]] = ()
    thresholds: Vector[_Level] = ()
    probe: _Level = PROBE
    zoom: Zoom = ()
    name1: Name = ""
    name2: Name = ""
    name3: Name = ""
    name4: Name = ""
    unit: float = Field(1, ge=1e-28, le=1e28)
    origin: float = Field(0, ge=-1e29, le=1e29)

    @field_validator("origin")
    @classmethod
    def _leaves_digits(cls, origin: float, info: ValidationInfo) -> float:
        if abs(origin) > 1e10 * info.data.get("unit", 1):
            raise ValueError("nearer to 0")
        return origin


def migrated(values: Any) -> Any:
    """The parameters that give the same picture, in the feature's own units."""
    if not isinstance(values, Mapping) or _RETIRED.isdisjoint(values):
        return values
    old = _Saved.model_validate(values)
    new = {name: value for name, value in values.items() if name not in _RETIRED}

    def real(levels: Sequence[float]) -> list[float]:
        return [significant(old.origin + old.unit * level, 15) for level in levels]

    names = [" ".join(name.split()) for name in (old.name1, old.name2, old.name3, old.name4)]
    if any(names):
        for k, name in enumerate(names):
            if name and name in names[:k]:
                names[k] = named(names[:k], [name[:57]] * (k + 1))[k]  # with room for three primes
        new = {"names": names, "axis": USUAL, **new}
    if (old.origin, old.unit) == (0, 1):
        return new
    return new | {
        "axis": real(USUAL),
        "means": real(old.means),
        "sds": [significant(old.unit * sd) for sd in old.sds or SDS[: len(old.means)]],
        "thresholds": real(old.thresholds or USUAL.usual_thresholds(old.means)),
        "probe": real([old.probe])[0],
        "zoom": [*real(old.zoom[:2]), *(height / old.unit for height in old.zoom[2:])],
    }
