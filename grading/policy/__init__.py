"""Policy: the weights, budgets, bands and thresholds that turn evaluations into a decision."""
