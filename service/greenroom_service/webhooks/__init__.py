"""Telling apps what has happened in their games, to the Standard Webhooks specification."""
