"""Tracking on footage that it was not tuned to: generated scenes, and real clips under hard conditions.

`suites.cases(name)` lists a suite's cases, and each one's `load()` gives its clip, targets and truth.
"""
