"""Each host mounts the stage and carries its messages."""
