"""Talking to Redis, whether it is one server, a Sentinel group or a cluster."""
