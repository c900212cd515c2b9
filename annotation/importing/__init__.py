"""Importing a file of outputs with the scores and votes that it holds."""
