"""Rubrics: the criteria and the scale by which people and judges score an output."""
