"""What operators watch: workers, health and metrics."""
