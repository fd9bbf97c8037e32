"""Classes as a whole: their members, profiles, thresholds and places in a hierarchy."""
