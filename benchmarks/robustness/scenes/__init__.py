"""Seeded scenes over real ground, filmed as H.264, with exact truth."""
