"""What surrounds a target: crops, camera motion and background."""
