"""A queue as its lead sees it: making it, its progress, its figures and its exports."""
