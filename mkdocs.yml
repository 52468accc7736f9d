site_name: pywidget
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: pywidget.toml
watch: [README.md, CHANGELOG.md]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # As GitHub does, so that one link works in both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
hooks: [scripts/manual_site.py]
plugins:
  - search
  - pywidget: {project: docs}

nav:
  - Start: index.md
  - Guides:
      - A documentation site: guides/documentation-site.md
      - Questions about files: guides/questions-about-files.md
      - An assistant for an admin app: guides/admin-assistant.md
  - What the agent can do:
      - python-tools.md
      - agent.md
      - site-search.md
      - files.md
      - charts.md
      - openapi.md
      - page-tools.md
  - Models:
      - models-and-memory.md
      - on-device.md
      - evaluation.md
  - In your page:
      - widget.md
      - embedding.md
      - headless-api.md
  - Running it:
      - deployment.md
      - gateway.md
      - terminal.md
      - security.md
      - systems.md
  - Reference:
      - reference/settings.md
      - reference/python.md
      - reference/element.md
      - reference/command-line.md
  - About:
      - performance.md
      - architecture.md
      - moving-from-patchbridge.md
      - changelog.md
