"""Generated text: word crops, and scenes in the manner of SynthText."""
