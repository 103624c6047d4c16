"""Who is near whom and when, and where both are at those times."""
