"""Quality control: reviews, issues, suspects, gold images, exams, consensus and scorecards."""
