"""Markdown with LaTeX, as safe HTML with MathML. Every host shows this same HTML."""

import html
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from chanviz.cache import cached
from chanviz.figures.text import shortened

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from nh3 import Cleaner

_TEXT_TAGS = (
    "a blockquote br code div em h1 h2 h3 h4 h5 h6 hr img li ol p pre s strong table tbody td th "
    "thead tr ul"
)
_MATH_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATH_ATTRIBUTES = (
    "accent columnalign depth display displaystyle fence form height largeop linethickness lspace "
    "mathcolor mathsize mathvariant maxsize minsize movablelimits notation rspace scriptlevel "
    "separator stretchy width"
)
_REMOTE = re.compile(r"\s*([a-z][a-z0-9+.-]*:|//)", re.IGNORECASE)
_LINK_SCHEMES = ("http:", "https:", "mailto:", "//")


def to_html(text: str, image_url: Callable[[str], str], *, inline: bool = False) -> str:
    """`image_url` turns the name of a file into a data: URL. `inline` text has no paragraphs.

    HTML in the text stays text. Bad LaTeX and an image from elsewhere raise a ValueError.
    """
    # Between double quotes, TOML reads the \b of \beta and the \f of \frac as one character.
    if re.search(r"[\b\f]|\t(heta|imes|ext|au|ilde)|\r(ho|ight)", text):
        raise ValueError("TOML has taken a backslash for its own; write LaTeX between ''' and '''")
    if not text.strip():
        return ""
    markdown = _markdown()
    tokens = markdown.parseInline(text) if inline else markdown.parse(text)
    for image in (each for token in tokens for each in token.children or ()):
        if image.type == "image":
            if _REMOTE.match(name := unquote(str(image.attrs["src"]))):
                raise ValueError(f"an image must be a file beside the tour; got {name[:60]}")
            image.attrs["src"] = image_url(name)
    return _cleaner().clean(markdown.renderer.render(tokens, markdown.options, {})).strip()


@cached()
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    class Markdown(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return not _REMOTE.match(url) or url.lower().startswith(_LINK_SCHEMES)

    # With no space inside the dollars and no digit after them, "$5 and $6" is not a formula.
    return Markdown("js-default").use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
        renderer=_mathml,
    )


def _mathml(source: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert_to_element

    mistake = f"the formula ${shortened(' '.join(source.split()), 60)}$"
    braces = re.sub(r"\\.", "", source)
    if braces.count("{") != braces.count("}"):
        raise ValueError(f"{mistake} has a brace without its partner")
    # The converter knows these by other names.
    source = re.sub(r"\\arg(?![A-Za-z])", r"\\operatorname{arg}", source)
    source = source.replace("{aligned}", "{align*}")
    # A browser puts no space after a function's name.
    source = re.sub(r"\\(ln|log|exp|sin|cos|tan|det)(?= +[^ (_^])", r"\g<0>\\,", source)
    try:
        math = convert_to_element(source, display="block" if options["display_mode"] else "inline")
    except Exception:  # its errors have no common class, and no message
        raise ValueError(f"{mistake} is incomplete, or is not LaTeX") from None
    for node in math.iter():
        if node.tag != "mtext" and re.fullmatch(r"\\[A-Za-z]+", node.text or ""):
            raise ValueError(f"{mistake} has the unknown command {node.text}")
        if len(node) != {"mfrac": 2, "msub": 2, "msup": 2, "msubsup": 3}.get(node.tag, len(node)):
            raise ValueError(f"{mistake} is incomplete, or is not LaTeX")
        # The converter writes entities, and its own `convert` would let markup through with them.
        node.text = re.sub(r"\\([%$&#_])", r"\1", html.unescape(node.text or ""))
    return tostring(math, encoding="unicode")


@cached()
def _cleaner() -> "Cleaner":
    from nh3 import Cleaner

    attributes = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()}
    attributes |= {"a": {"href", "title"}, "img": {"src", "alt", "title"}, "ol": {"start"}}
    return Cleaner(
        tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
        attributes=attributes | {"td": {"style"}, "th": {"style"}},
        filter_style_properties={"text-align"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
        url_schemes={"http", "https", "mailto", "data"},
    )
