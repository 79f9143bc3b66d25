"""Starting Greenroom on one machine: its data directory, private Redis and processes."""
