"""Bringing raters to one reading of the rubric, and noticing when they drift."""
