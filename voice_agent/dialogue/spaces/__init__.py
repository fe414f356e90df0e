"""What a policy sees of a form dialogue, and what it may do there."""
