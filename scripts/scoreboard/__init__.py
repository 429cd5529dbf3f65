"""Scores the search beside the methods that a user would try in its place."""
