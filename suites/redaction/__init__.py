"""Keeping real cases private: redaction, allowed endpoints and erasure."""
