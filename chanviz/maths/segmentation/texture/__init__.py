"""Regions learned from strokes, by Bayes' rule on blurs, edges, curvature and roughness."""
