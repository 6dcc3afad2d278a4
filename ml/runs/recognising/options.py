from ml.runs.experiments.options import Options

__all__ = ["Options"]
