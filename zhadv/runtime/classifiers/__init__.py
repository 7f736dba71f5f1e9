"""The part of each classifier that predicts. `zhadv.models.classifiers` trains them."""
