"""What reports share: estimates with intervals, and the style and charts of their pages."""
