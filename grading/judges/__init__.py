"""Models as judges: their versions, prompts, verdicts, fixtures and runs."""
