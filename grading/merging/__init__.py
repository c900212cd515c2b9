"""Scores from people, judges and code, merged for one output and estimated for one model."""
