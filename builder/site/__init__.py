"""The build, which puts the bundles, the packs, the page and the licences in one folder."""
