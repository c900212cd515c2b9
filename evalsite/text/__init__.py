"""Showing what people and models wrote, safely and with nothing lost."""
