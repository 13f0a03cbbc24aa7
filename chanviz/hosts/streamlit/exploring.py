"""The controls of a pinned scene and of a sweep."""

import time
from collections.abc import Callable, Sequence

import streamlit as st

from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import MOST_GRID_STEPS, MOST_STEPS, Range, Sweep
from chanviz.engine.exploring.variables import Variable, variables_of
from chanviz.engine.params import P
from chanviz.figures.text import in_words, shortened
from chanviz.figures.theme import LIGHT, Scales
from chanviz.hosts.streamlit.session import literal, peek
from chanviz.hosts.streamlit.visit import Visit

_LEAST_SLICE_SECONDS, _MOST_SLICE_SECONDS = 0.3, 3
_LONG_SECONDS = 5


def _choose(visit: Visit[P], mode: Pin | Sweep, what: str, options: Sequence[str]) -> None:
    """A menu for the mode's attribute `what`."""
    key, value = f"mode-{what}-{visit.shown.revision}", getattr(mode, what)

    def apply() -> None:
        if visit.live.shown.mode is mode:  # a slow browser still sends a menu that has gone
            setattr(mode, what, peek(key))
            visit.live.set_mode(mode)

    label, width = ("Number", 280) if what == "measure" else ("Figure", 170)
    index = options.index(value) if value in options else 0
    st.selectbox(
        label,
        options,
        index,
        lambda name: (words := in_words(name))[0].upper() + words[1:],
        key=key,
        on_change=apply,
        label_visibility="collapsed" if isinstance(mode, Pin) else "visible",
        width=width,
    )


def _figure_names(visit: Visit[P]) -> list[str]:
    """The one with the main handle comes first, as it does on the stage."""
    return list(scene.figures_on(Scales(), LIGHT)) if (scene := visit.shown.scene) else []


def show_pin_bar(visit: Visit[P], pin: Pin) -> None:
    scene = visit.shown.scene
    with st.container(horizontal=True, vertical_alignment="center", key="mode"):
        st.markdown("**Pinned beside now:**", width="content")
        _choose(visit, pin, "figure", _figure_names(visit))
        differing = [
            f"**{literal(name)}** {literal(shortened(before, 30)) or 'unset'} → "
            f"{literal(shortened(now, 30)) or 'unset'}"
            for name, before, now in (pin.settings_that_differ(scene) if scene else [])
        ]
        st.caption(" · ".join(differing) or "Now change something.", width="stretch")
        if scene:
            _csv_button(lambda: pin.csv(scene), f"{scene.lesson.name}-differences.csv")
        st.button("Unpin", on_click=visit.live.set_mode, args=(None,))


def show_sweep_bar(visit: Visit[P], sweep: Sweep) -> None:
    def close() -> None:
        visit.live.set_mode(visit.set_aside)
        visit.live.show(sweep.base.params)

    with st.container(horizontal=True, vertical_alignment="bottom", key="mode"):
        _choose(visit, sweep, "figure", _figure_names(visit))
        _choose(visit, sweep, "measure", sweep.measure_names())
        st.space("stretch")
        _csv_button(sweep.csv, f"{visit.name}-sweep.csv")
        st.button("Keep this step", on_click=lambda: visit.live.set_mode(visit.set_aside))
        st.button("Close the sweep", on_click=close)


def _csv_button(content: Callable[[], bytes], file_name: str) -> None:
    st.download_button(
        "CSV", content, file_name, "text/csv", icon=":material/download:", on_click="ignore"
    )


def sweep_dialog(visit: Visit[P]) -> None:
    if not visit.dialog:  # Stop was pressed, and only the dialog has run again
        st.rerun()
    if visit.running:
        _run(visit, visit.running)
        return
    scene, mode = visit.live.shown.scene, visit.live.shown.mode
    if isinstance(mode, Sweep) and visit.params in mode.params.values():
        scene = mode.base  # a step may have rounded it
    if scene is None:
        return
    variables = variables_of(scene)
    st.caption("See how a number and a figure change with one parameter, or a number with two.")
    form = st.container()
    has_second = st.toggle("A second parameter, for a heat map", disabled=len(variables) < 2)
    with form:
        ranges = [_range_row(variables, "Parameter", has_second)]
        if has_second:
            others = {
                name: variable for name, variable in variables.items() if name != ranges[0].variable
            }
            ranges.append(_range_row(others, "Second parameter", has_second))
    is_run = st.button("Run", type="primary")
    try:
        sweep = Sweep(scene, ranges)
    except ValueError as error:
        if is_run:
            st.error(literal(f"{str(error)[0].upper()}{str(error)[1:]}."))
        return
    if is_run:
        visit.running, visit.swept_until = sweep, time.monotonic()
        st.rerun()
    # Timed once, as a step is quicker the second time.
    if visit.planned[0] != (scene.params, ranges):
        visit.planned = (scene.params, ranges), sweep.expected_seconds()
    if (seconds := visit.planned[1]) >= _LONG_SECONDS:
        st.caption(
            f"This will take about {_duration(seconds)}. You can stop it and keep the steps."
        )


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} minutes" if seconds > 90 else f"{5 * round(seconds / 5)} seconds"


def _range_row(variables: dict[str, Variable], label: str, is_grid: bool) -> Range:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            label, variables, format_func=lambda each: variables[each].label, width=220
        )
        variable, key = variables[name], f"{label}-{name}"
        start, stop = (
            st.number_input(word, value=float(end), format="%g", key=f"{key}-{word}", width=110)
            for word, end in zip(("From", "To"), variable.usual_range(), strict=True)
        )
        most, usual = (MOST_GRID_STEPS, 15) if is_grid else (MOST_STEPS, 30)
        n_steps = st.number_input("Steps", 2, most, usual, key=f"{label}-{most}", width=80)
        is_log = st.toggle("Log", variable.is_log, key=f"{key}-log")
    return Range(name, start, stop, n_steps, is_log)


def stop_sweep(visit: Visit[P]) -> None:
    """Shows the steps that the running sweep has, if it has any."""
    sweep, visit.running, live = visit.running, None, visit.live
    if sweep and sweep.params:
        if not isinstance(live.shown.mode, Sweep):
            visit.set_aside = live.shown.mode
        live.set_mode(sweep)
        live.show(sweep.params_nearest(sweep.base))
        visit.open_dialog()


def _run(visit: Visit[P], sweep: Sweep) -> None:
    """Works in slices, between which the page can hear the Stop button.

    A slice is ten times as long as the page's run before it, so a busy server runs it less often.
    """
    st.progress(sweep.share_done, f"Sweeping: {sweep.share_done:.0%}")
    st.button("Stop", on_click=stop_sweep, args=(visit,))
    pause = time.monotonic() - visit.swept_until
    deadline = time.monotonic() + min(max(10 * pause, _LEAST_SLICE_SECONDS), _MOST_SLICE_SECONDS)
    if not any(time.monotonic() > deadline for _ in sweep.work):
        stop_sweep(visit)
        if not sweep.params:
            st.error(literal(f"No step has a result. {sweep.faults[0]}"))
            return
    visit.swept_until = time.monotonic()
    st.rerun()
