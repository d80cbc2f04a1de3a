"""Many columns against many: coding them as bytes, and counting and scoring their tables side by side."""
