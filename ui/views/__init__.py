"""The parts of the panel. Each observes the model and puts controls around a plot."""
