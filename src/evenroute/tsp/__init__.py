"""Single tours: search, bounds and proofs."""
