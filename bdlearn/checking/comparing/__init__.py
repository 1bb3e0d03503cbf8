"""When an answer counts as the expected one, and what to say when it does not."""
