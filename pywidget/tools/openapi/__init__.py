"""The operations of a site's API as tools. The build reads them from its OpenAPI file."""
