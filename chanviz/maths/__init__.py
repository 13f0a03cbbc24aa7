"""The mathematics, on NumPy and SciPy only. Bins and classes sit on the last axis."""
