"""Measurement: model endpoints, runs and their outputs."""
