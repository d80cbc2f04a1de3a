"""Reading any container into integer keys or ordered numbers, and what is missing."""
