"""Measures of a track against its reference."""
