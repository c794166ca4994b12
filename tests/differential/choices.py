"""Draws options from tables, whose rows are `NAME: "good values ! bad values"`, quoted as in a shell."""
import shlex

SHARE_OF_BAD_VALUES = 0.1


def value(random, values):
    words = shlex.split(values)
    cut = words.index("!") if "!" in words else len(words)
    good, bad = words[:cut], words[cut + 1:]
    return random.choice(bad if bad and random.random() < SHARE_OF_BAD_VALUES else good)


def spell(random, names, values):
    """`names` has an option's spellings, as "-N --nodes". Without values it is a flag."""
    name = random.choice(names.split())
    if not values:
        return name
    chosen = shlex.quote(value(random, values))
    is_letter = name.startswith("-") and not name.startswith("--")
    return f"{name} {chosen}" if is_letter else f"{name}={chosen}"


def option_list(random, table, least, most):
    return [spell(random, names, table[names]) for names in random.sample(list(table), random.randint(least, most))]


def options(random, table, least, most):
    return " ".join(option_list(random, table, least, most))


def some(random, words, least, most):
    return random.sample(words.split(), random.randint(least, most))
