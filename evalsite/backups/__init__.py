"""One portable file that holds a whole site: its tables, media and keys."""
