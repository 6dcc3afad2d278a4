"""The API of reviews, suspects and quality control."""
