"""Binning columns, and scoring each as a feature."""
