"""Testing judges against the people of a queue, and improving them."""
