"""One small reader for each kind of file that holds outputs. All yield `records.Record`."""
