"""What every game shares: seats, prompts, pausing, narration and arbitration."""
