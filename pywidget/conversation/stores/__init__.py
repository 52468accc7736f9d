"""Where records are kept: in the browser, or on a server that takes only lists of messages."""
