"""Find what a recogniser's errors do to a bot."""
