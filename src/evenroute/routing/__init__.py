"""The min-max route search, bounds on plans, and `solve`."""
