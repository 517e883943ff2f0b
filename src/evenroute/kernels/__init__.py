"""What all compiled code shares: decorators, the clock, random numbers, costs, neighbours."""
