"""A rating, from claiming an item to the agreed score."""
