"""Keeping real cases private: redaction, and the endpoints that they may be sent to."""
