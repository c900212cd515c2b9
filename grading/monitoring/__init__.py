"""Models over time: scheduled reruns, trends, retirement and alerts."""
