"""Scaffolding while lessons move to the protocol."""

from dataclasses import replace

from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.lesson import Lesson


def wrapped(name, module):
    class View:
        def __init__(self, params, data, draft):
            self.result, self.data = module.compute(params, data, draft), data

        def __getattr__(self, name):
            return getattr(self.result, name)

        def numbers(self):
            return module.numbers(self.result)

        def figures(self, theme):
            return module.draw(self.result, theme)

        def stage(self):
            is_table = self.data is not None and self.data.kind == "table"
            return replace(
                module.stage(self.result),
                chosen=module.columns_used(self.result) if is_table else {},
            )

        def toolbar(self):
            return Toolbar()

        def formulas(self):
            return []

    data = None
    if hasattr(module, "DATA_KIND"):
        data = DataChoice(
            kind=module.DATA_KIND,
            samples={"": "None"},
            is_used=getattr(module, "uses_data", lambda _: True),
        )
    return Lesson(
        name=name, params=module.Params, compute=View, toolbar=lambda _: Toolbar(), data=data
    )
