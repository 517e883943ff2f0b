"""Plans as people read them: summary, map and plot."""
