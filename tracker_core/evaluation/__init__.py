"""The field's protocols and measures, and the tables, plots and files that report them."""
