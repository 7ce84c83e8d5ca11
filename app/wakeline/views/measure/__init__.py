"""Measurements, and the scale that they rest on."""
