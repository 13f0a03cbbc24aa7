"""Two histograms from a table, in any of its forms."""
