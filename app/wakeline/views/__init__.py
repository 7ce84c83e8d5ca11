"""Widgets. They observe the workspace and submit edits to it."""
