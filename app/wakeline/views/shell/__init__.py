"""What the window shows with or without a clip."""
