"""Who travels with whom: links between two objects, and the groups that they form."""
