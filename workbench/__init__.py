"""Settings, URLs, the Celery app, the `textocr` command and the embedded services."""

import gc

# Importing, converting, exporting and scoring make millions of small objects that hold no cycles.
gc.set_threshold(50_000)
