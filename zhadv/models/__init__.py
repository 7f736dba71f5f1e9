"""Classifiers, surrogates and pretrained models, and the parts that they share."""
