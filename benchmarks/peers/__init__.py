"""Other solvers, each set up as well as we know how.

`solve(problem, seconds, seed)` returns the stops of each vehicle, or `None` without a plan. The
fleet is alike, and its depot is row 0.
"""
