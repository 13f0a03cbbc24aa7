"""Copulas, and the evidence for dependence."""
