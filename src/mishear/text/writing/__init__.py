"""Spoken to written, by one recogniser's habits: counted from its logs, and then drawn."""
