"""Samples and uploads, and choosing their parts, columns and rows."""
