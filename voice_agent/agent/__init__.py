"""Loads and checks an agent's files."""
