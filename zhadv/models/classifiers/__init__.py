"""The classifiers that `train` and `harden` make, and their training."""
