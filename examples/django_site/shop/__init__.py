"""A Django site whose own login and ORM serve the assistant."""
