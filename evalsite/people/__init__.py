"""Accounts, their roles in projects, and the links that let them in."""
