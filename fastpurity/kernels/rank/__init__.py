"""Binning a column, and scoring it as a feature."""
