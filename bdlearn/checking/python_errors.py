"""Say in plain words what an error means. The words quote no data, so graded feedback may show them."""

import builtins
import re

from bdlearn.checking.observing import Outcome

STOPPED = "Your code stopped with an error."

# Each pattern is matched against `Kind: text`, and the first to match wins.
MEANINGS = {
    r"SystemExit": "`exit()` ends the whole program. To leave a function, use `return`.",
    r"NameError: name '(true|false|none)'": "Write `True`, `False` and `None` with a capital letter.",
    r"NameError: name '(np|pd|plt|math|re)'": "It uses a package that is not imported. Run the `import` line.",
    r"NameError": "It uses a name that has no value. Check the spelling, and run the cell that sets it.",
    r"UnboundLocalError": "It reads a variable before the function has given it a value.",
    r"RecursionError": "A function calls itself, and never reaches a case that ends the calls.",
    r"ZeroDivisionError": "It divides by zero.",
    r"IndexError: .*(out of range|out.of.bounds)": (
        "It asks for a position that does not exist. With `n` items, positions run from 0 to `n - 1`."
    ),
    r"KeyError": "It looks up a key, column or row label that is not there.",
    r"RuntimeError: .* changed size during": "It adds or removes items while it loops over them. Loop over a copy.",
    r"(Type|Attribute)Error: .*'NoneType'": (
        "It uses `None` as if it were a value. `None` is what you get from a function with no `return`, and "
        "from methods that work in place, such as `.sort()` and `.append()`."
    ),
    r"TypeError: .*(takes .* positional argument|missing \d+ required)": (
        "A function is called with more or fewer arguments than its `def` line has."
    ),
    r"TypeError: '(\w*method|function)' object is not subscriptable": (
        "A function is followed by square brackets. Call it with round ones."
    ),
    r"(Type|Attribute)Error: .*'(builtin_function_or_method|method|function)'": (
        "It uses a function or method without calling it. Put `()` after the name."
    ),
    r"TypeError: '(int|float|numpy.float64)' object is not callable": (
        "A number is followed by round brackets, as if it were a function. To multiply, write `*`."
    ),
    r"TypeError: '(list|dict|tuple|str|Series|DataFrame|numpy.ndarray)' object is not callable": (
        "A value is followed by round brackets, as if it were a function. To pick an item, use square ones."
    ),
    r"TypeError: '(int|float)' object is not iterable": "It gives a single number where a collection is needed.",
    r"TypeError: '(str|tuple)' object does not support item": "Text and tuples cannot be changed. Build a new one.",
    r"TypeError: .*(indices must be integers.* not '?float|'float' object cannot be interpreted)": (
        "A position or a count must be a whole number. `/` always gives a decimal, and `//` does not."
    ),
    r"TypeError: unsupported operand type\(s\) for \^": "In Python a power is `**`, not `^`.",
    r"TypeError: (can only concatenate str \(not \"(int|float)|.*'(int|float)' and 'str'|.*'str' and '(int|float)')": (
        "It mixes text with a number. Convert one of them, with `float(...)` or `str(...)`."
    ),
    r"ValueError: The truth value of": (
        "`and`, `or`, `not` and `if` need one truth value, and were given many. Between columns use `&`, `|` "
        "and `~`, with each comparison in brackets."
    ),
    r"ValueError: (too many|not enough) values to unpack": (
        "The names to be filled, as in `a, b = ...` or `for a, b in ...`, do not match the number of values."
    ),
    r"ValueError: (could not convert string to float|invalid literal for int)": (
        "It needs a number, and meets text that cannot be read as one."
    ),
    r"ValueError: Input .*contains NaN": "A step that cannot work with missing values is given some.",
}


def explain_error(outcome: Outcome) -> str:
    if (name := outcome.get("shadowed", "")) in vars(builtins):
        return (
            f"You have a variable called `{name}`, which hides Python's own `{name}()`. Give it another name. "
            f"If it was set outside the function, also run `del {name}`."
        )
    error = f"{outcome['error']}: {outcome['text'][:400]}"
    meaning = next((words for pattern, words in MEANINGS.items() if re.match(pattern, error)), "")
    return f"{STOPPED} {meaning}".strip()
