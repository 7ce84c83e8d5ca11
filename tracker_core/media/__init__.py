"""Clips: videos and folders of frames."""
