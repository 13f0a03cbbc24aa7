"""Mixtures, and fitting them by expectation-maximisation."""
