"""Looking after stored games: backups, archives, checks, rebuilding and retention."""
