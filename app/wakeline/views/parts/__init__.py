"""What the other views are made of."""
