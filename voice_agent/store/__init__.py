"""Calls, recordings and ratings, kept on disk or in a database."""
