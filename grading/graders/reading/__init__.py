"""Finding the answer in what a model wrote around it."""
