from pywidget import tool

GRAMS_PER_PERSON = {"flour": 60, "milk": 125, "butter": 10}


@tool(read_only=True)
def pancake_ingredients(people: int) -> dict[str, int]:
    """The grams of each ingredient in pancakes for this many people."""
    return {name: grams * people for name, grams in GRAMS_PER_PERSON.items()}
