"""The fields that choose which figures are shown."""

from dataclasses import replace

from chanviz.engine.controls.fields import Choice, Field, menu
from chanviz.engine.params import ALL_PANELS, Changes
from chanviz.engine.scene import Scene


def panel_fields(scene: Scene) -> list[Field]:
    """A menu of all or one, and a tick for each. A view with one figure has none."""
    shown = scene.stage.grid.names
    titles = {name: title for name, title in scene.lesson.panels.items() if name in scene.in_view}
    if len(titles) < 2:
        return []
    # Those that the view lacks at present stay in the list, for when they come back.
    listed = list(scene.params.panels) if scene.chosen_panels else list(titles)

    def tick(name: str) -> Choice:
        def move(is_ticked: bool) -> Changes:
            if not is_ticked and shown == [name]:
                raise ValueError("One panel must stay. Tick another one first.")
            panels = [*listed, name] if is_ticked else [each for each in listed if each != name]
            return {"panels": ALL_PANELS if set(titles) <= set(panels) else panels}

        return Choice(
            name=f"panel-{name}",
            label=titles[name],
            options={False: "No", True: "Yes"},
            value=name in shown,
            move=move,
            kind="toggle",
        )

    options = {ALL_PANELS: "All", **{(name,): f"Only: {title}" for name, title in titles.items()}}
    quick = menu(scene.params, "panels", options)
    value = ALL_PANELS if len(shown) == len(titles) else tuple(shown)
    return [replace(quick, label="Show", value=value, placeholder="Some"), *map(tick, titles)]
