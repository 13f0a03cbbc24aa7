"""Whole files: every slice and every band, with their spacing and their place."""
