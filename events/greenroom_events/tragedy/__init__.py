"""Tragedy: characters torn between Causes, with ever fewer dice to serve them."""
