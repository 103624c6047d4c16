"""The Processing provider: algorithms, their parameters, and layers in and out."""
