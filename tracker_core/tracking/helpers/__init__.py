"""Other processes that take a share of a run's targets. A step is mostly Python: threads would not help."""
