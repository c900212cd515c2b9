"""Statistics on arrays. The case is the independent unit, intervals are 95% and randomness is seeded.

Import from the module that holds the idea: this package loads nothing by itself.
"""
