"""Context-based dynamic time warping: which journeys are alike, variable by variable."""
