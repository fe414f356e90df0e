"""Making an agent from a table, and finding its faults before callers do."""
