"""Lower bounds on the longest route, and proofs that no plan serves every stop."""
