"""Smoothing an image with a filter and a setting that are chosen without a clean original."""
