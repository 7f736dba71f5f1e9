"""Turns a model, a restorer or a matcher into a package that needs neither zhadv nor torch."""
