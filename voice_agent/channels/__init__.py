"""The ways a caller reaches the call loop."""
