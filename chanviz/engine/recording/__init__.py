"""Frames worked out in advance, for a page that replays them without Python."""
