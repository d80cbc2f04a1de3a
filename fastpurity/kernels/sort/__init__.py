"""Putting rows in order, or in ordered buckets."""
