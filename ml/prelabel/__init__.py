"""The offline pre-labeller, and the suspicion scores built on it. No torch, no Django."""
