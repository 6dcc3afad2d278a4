"""What spotter and recogniser runs share: starts, mixes of exports, test sets and the report."""
