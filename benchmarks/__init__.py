"""Measurements, which `python -m benchmarks` runs."""

import voice_agent  # noqa: F401  Before NumPy, as in the command, so that it uses one thread.
