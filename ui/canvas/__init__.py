"""What the dock draws on the map."""
