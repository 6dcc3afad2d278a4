"""PixelM4C and the captioner as runs: their data, reports and answers on demand."""
