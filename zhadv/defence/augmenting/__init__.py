"""Random disguises in bulk, for training on."""
