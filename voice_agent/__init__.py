"""A private phone agent that runs on one CPU and learns from its own calls."""
