"""Who keeps whose company: indices of association, their test against chance, and who leads."""
