"""Guided tours: their files, their text, their questions, and a course of them."""
