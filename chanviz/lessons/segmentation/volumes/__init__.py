"""A volume has one model and one map. The views see it through a cut, as if that were an image."""
