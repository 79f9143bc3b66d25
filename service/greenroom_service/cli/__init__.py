"""The `greenroom` command: one module for each subcommand."""
