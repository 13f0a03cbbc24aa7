"""Pins and sweeps."""
