"""The list of tracks, their details, and their review."""
