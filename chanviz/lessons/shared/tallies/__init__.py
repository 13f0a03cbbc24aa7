"""Histograms from a table: answers that are counted, or counts that are read."""
