"""CaFIRST: a hierarchy of fuzzy rules for similarity, and the genetic search that finds it."""
