"""Tracks, edits and the project file."""
