"""What result layers store, so that the dock can show them anywhere."""
