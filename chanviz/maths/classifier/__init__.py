"""Bayes decision rules: fitting them, their borders, and their true error."""
