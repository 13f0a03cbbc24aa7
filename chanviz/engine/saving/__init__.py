"""Scene files, bundles, scripts and pictures."""
