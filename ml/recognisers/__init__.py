"""The four word recognisers of Baek et al. (2019) that the TextOCR paper compares."""
