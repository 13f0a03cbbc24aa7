"""Parts that two or more lessons use."""
