"""Outputs in and out. A file is staged and checked whole, matched to its suite, then written into a draft."""
