"""The records of what a lesson puts on the stage."""
