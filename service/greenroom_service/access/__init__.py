"""Who a caller is, and what the server signs."""
