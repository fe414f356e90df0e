"""The phone service and its console."""
