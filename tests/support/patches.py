"""Applies a patch, after it has crossed as JSON, as the page does."""


def patched(old, patch):
    match patch:
        case ["set", value]:
            return value
        case ["append", text]:
            return old + text
        case ["fields", changes]:
            return old | {key: patched(old[key], change) for key, change in changes.items()}
        case ["items", length, changes]:
            items = dict(enumerate(old))
            items |= {int(at): patched(items.get(int(at)), each) for at, each in changes.items()}
            return [items[at] for at in range(length)]
