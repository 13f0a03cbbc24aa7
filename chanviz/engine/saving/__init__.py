"""Scene files, bundles, tours, scripts and pictures."""
