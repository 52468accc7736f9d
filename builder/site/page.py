"""Renders index.html."""

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateSyntaxError

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.text import as_text

from ..archives import Files
from ..cache import digest
from ..errors import BuildError
from ..project import Project
from ..templating import render


def render_page(project: Project) -> bytes | None:
    if isinstance(project.page, bool):
        return render("preview.html").encode() if project.page else None
    page = project.page
    sources = {**project.files, page: (project.folder / page).read_bytes()}

    def load(name: str) -> tuple[str, str, None]:
        if name not in sources:
            raise BuildError(f"{page} uses {name}, which is not listed under `include`.")
        return as_text(sources[name], name), name, None

    environment = Environment(
        loader=FunctionLoader(load),
        undefined=StrictUndefined,
        autoescape=True,
        keep_trailing_newline=True,
    )
    try:
        return environment.get_template(page).render(assets="assets").encode()
    except TemplateSyntaxError as error:
        raise BuildError(f"{error.name}, line {error.lineno}: {error.message}") from error
    except (BuildError, ConfigError) as error:
        raise BuildError(str(error)) from error
    except Exception as error:  # An expression in a template can raise anything.
        raise BuildError(f"{page} is a Jinja2 template, and {error}.") from error


def with_versions(page: bytes, bundles: Files) -> bytes:
    """Many static hosts let browsers keep a bundle, and a reload would then run the old build."""
    for name, content in bundles.items():
        url = f'src="assets/{name}'
        page = page.replace(f'{url}"'.encode(), f'{url}?v={digest(content)}"'.encode())
    return page
