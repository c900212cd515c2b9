"""People: queues, ratings, consensus, agreement and calibration."""
