"""The pages of reviews, the word grid, consensus and scorecards."""
