"""Ask the class: the presenter's dialog, the open polls, and the page on which students vote."""
