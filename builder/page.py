"""Renders index.html."""

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateError, TemplateSyntaxError

from .archives import Files
from .cache import digest
from .config import Project
from .errors import BuildError
from .templating import render


def render_page(project: Project) -> bytes | None:
    if isinstance(project.page, bool):
        return render("preview.html").encode() if project.page else None
    page = project.page
    sources = {**project.files, page: (project.folder / page).read_bytes()}

    def load(name: str) -> tuple[str, str, None]:
        if name not in sources:
            raise BuildError(f"{page} uses {name}, which is not listed under `include`.")
        try:
            return sources[name].decode("utf-8-sig"), name, None
        except UnicodeDecodeError as error:
            raise BuildError(f"{name} is not UTF-8 text; save it as UTF-8.") from error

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
    except TemplateError as error:
        raise BuildError(f"{page} is a Jinja2 template, and {error}.") from error


def with_versions(page: bytes, bundles: Files) -> bytes:
    """Many static hosts let browsers keep a bundle, and a reload would then run the old build."""
    for name, content in bundles.items():
        url = f'src="assets/{name}'
        page = page.replace(f'{url}"'.encode(), f'{url}?v={digest(content)}"'.encode())
    return page
