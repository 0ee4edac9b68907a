"""Scores to verdicts."""
