"""Seeded synthetic satellite scenes with exact ground truth."""
