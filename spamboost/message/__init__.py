"""Bytes to fields."""
