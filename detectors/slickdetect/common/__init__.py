"""What every stage uses: array types, limits, files, hashing, tasks and text for people."""
