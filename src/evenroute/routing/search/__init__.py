"""The one route search: annealed ruin-and-recreate with segment exchanges, coarse to fine."""
