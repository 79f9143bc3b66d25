"""The log: what an entry holds, how it is hashed, and where its dice come from."""
