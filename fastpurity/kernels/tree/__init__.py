"""From nodes to a whole tree. It splits with the public kernels alone, as a user's learner would."""
