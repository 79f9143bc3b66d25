"""Everything read out of a log, as pure functions: views, stories, proofs and bots."""
