"""Measures a method or a model on messages that it has not seen."""
