"""Planning over several steps under uncertainty: the DESPOT search, and models to plan on."""
