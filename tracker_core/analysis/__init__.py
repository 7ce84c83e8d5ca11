"""Measurements of tracks."""
