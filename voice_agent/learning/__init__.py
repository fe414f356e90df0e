"""Simulated callers, training and evaluation."""
