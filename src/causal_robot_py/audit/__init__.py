"""Looking back over a log: deciding again, and the report."""
