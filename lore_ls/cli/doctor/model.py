"""Which model would make claims. Nothing is sent to it."""

from collections.abc import Iterator

from lore_ls import settings
from lore_ls.cli.doctor.results import Result


def check() -> Iterator[Result]:
    from lore_ls.compiler.models.failures import NoModelError
    from lore_ls.compiler.models.providers import choose

    is_automatic = settings.get(settings.AUTO_COMPILE)
    try:
        model = choose()
    except NoModelError as error:
        lack = "compile.auto is on, but" if is_automatic else "only `compile`, `watch` and `import-prs` need one, and"
        yield Result("fail" if is_automatic else "notice", f"{lack} {error}")
        return
    yield Result("ok", f"{model.describe()} makes claims{', in the background too' if is_automatic else ''}")
    if is_automatic and not settings.get(settings.AUTO_CAPTURE):
        yield Result("notice", "compile.auto does nothing without automatic capture", "run `lore-ls setup --capture`")
