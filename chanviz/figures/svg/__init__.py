"""A sheet of figures as SVG, for a notebook's saved picture, which must need no browser.

It draws the marks of `marks.py` where Plotly does; a browser test compares the two.
"""
