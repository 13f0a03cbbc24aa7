"""The boundaries lesson as stock Streamlit would have it: a slider and a contour chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from scipy.stats import multivariate_normal

shift = st.slider("Mean of A", -4.0, 4.0, 0.0, 0.01)
x = np.linspace(-6, 6, 200)
grid = np.dstack(np.meshgrid(x, x))
joint = [multivariate_normal(mean).pdf(grid) for mean in ([shift, -1], [2, -1.5], [0.5, 2])]
figure = go.Figure(go.Contour(x=x, y=x, z=joint[0] / sum(joint)))
st.plotly_chart(figure.update_layout(title=f"Mean {shift}"))
