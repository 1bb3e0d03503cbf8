from bdlearn.authoring import Exercise
from bdlearn.checking.key import Key


def key_for(kind, solution, **mistakes):
    """A key to a made-up exercise. Each mistake's name is its message."""
    exercise = Exercise("test.it", kind)
    exercise.solution = solution
    for message, answer in mistakes.items():
        exercise.mistake(message, answer)
    return Key(exercise)
