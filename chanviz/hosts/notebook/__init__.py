"""The stage as a notebook's widget, whose messages go over the kernel's own connection."""
