"""Arrays on a GPU, worked on by their own library through the array API standard."""
