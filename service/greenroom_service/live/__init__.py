"""Telling listeners of new entries, whichever process appended them."""
