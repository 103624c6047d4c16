"""The parts of the dock. Each observes the model and puts controls around a plot."""
