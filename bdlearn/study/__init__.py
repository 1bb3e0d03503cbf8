"""Self-study: the question bank, quizzes, the mock exam, spaced review and progress."""
