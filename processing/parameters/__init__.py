"""Parameters, and groups of them, that declare themselves and read back as typed values."""
