"""Evaluation and policy: graders, judges, merged scores and reports."""
