"""From point layers to tracks."""
