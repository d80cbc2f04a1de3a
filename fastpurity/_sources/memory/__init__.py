"""Rows that are all at hand."""
