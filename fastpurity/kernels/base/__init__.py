"""What all kernels stand on: sums, feature values, working memory and argument checks."""
