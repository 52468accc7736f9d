"""Real servers, browsers and builds for the tests to share."""
