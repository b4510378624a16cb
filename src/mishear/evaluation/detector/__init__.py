"""Classifiers that try to tell simulated turns from real ones, and what they go by."""
