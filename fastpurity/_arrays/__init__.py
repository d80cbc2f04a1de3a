"""Counting, numbering, hashing and sorting plain arrays: allocation, the choice of kernel, and threads."""
