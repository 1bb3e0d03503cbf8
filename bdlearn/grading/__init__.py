"""From a heap of submissions to a gradebook: collecting, confined running, scoring and reporting."""
