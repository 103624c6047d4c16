"""What result layers store, so that the panel can show them anywhere."""
