"""Fills the HTML templates. Whatever a shop wrote stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_templates = Environment(
    loader=PackageLoader("int2ba.report"), autoescape=True, undefined=StrictUndefined
)
_templates.filters |= {
    "thousands": "{:,}".format,
    "share": lambda share: "<1%" if 0 < share < 0.005 else f"{share:.0%}",
    "moment": "{:%Y-%m-%d %H:%M} UTC".format,
}


def rendered(template: str, **facts: object) -> str:
    return _templates.get_template(template).render(facts)
