"""Measurements of tracks, and the videos and reports that show them."""
