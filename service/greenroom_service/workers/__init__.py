"""Background work: closing prompts on time, and moving for bots."""
