"""Backends that run games for their own users."""
