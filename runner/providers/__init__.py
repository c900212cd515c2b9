"""Calls to model servers. Nothing here knows of Django, and messages are always in OpenAI's chat shape."""
