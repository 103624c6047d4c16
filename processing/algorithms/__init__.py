"""One module per algorithm. Each reads, calls the core and writes."""
