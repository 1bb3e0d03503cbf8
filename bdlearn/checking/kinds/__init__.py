"""The kinds of answer. Each says what to try an answer on, and how to tell a right result from a wrong one."""
