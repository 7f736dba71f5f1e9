"""Restoring disguised text and hardening models."""
