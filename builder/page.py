"""Renders index.html."""

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateError, TemplateSyntaxError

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
