"""Average-linkage clustering, for signatures and trajectories alike."""
