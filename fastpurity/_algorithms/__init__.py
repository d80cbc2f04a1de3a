"""Impurities, scores and searches, each written once for every source of rows."""
