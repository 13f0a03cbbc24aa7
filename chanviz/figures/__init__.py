"""Finished numbers in, Plotly figures out.

A figure is Plotly's own dict form, which `plotly.graph_objects.Figure` accepts. Building that
class validates every property and would take longer than the rest of a frame.
"""
