"""Evidence on whether a suite's cases are fresh: their uses, and their duplicates."""
