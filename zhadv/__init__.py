"""Test and harden Chinese text classifiers."""
