"""The field's data sets, read where they lie, for evaluation and for training."""
