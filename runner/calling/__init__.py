"""Many calls to one candidate, within its endpoint's limits. Runs, probes and judges all call through here."""
