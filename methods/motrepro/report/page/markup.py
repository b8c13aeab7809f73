"""The report's HTML. It has no script and fetches nothing, and all text in it has been escaped."""

import base64
from collections.abc import Mapping
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 76rem; margin: auto;
  padding: 0 1rem 3rem; overflow-wrap: break-word }
p, li { max-width: 52rem }
h2 { margin-top: 3rem; padding-top: .6rem; border-top: 2px solid #1a1a1a; line-height: 1.25 }
h3 { font-size: 1rem; margin: 1.6rem 0 .4rem }
a { color: #0072b2 }
img { width: 100%; max-width: 60rem }
summary { cursor: pointer; font-weight: 600; margin-top: 1rem }
.scrolls { overflow-x: auto }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #ddd;
  white-space: nowrap }
th { border-bottom-color: #1a1a1a }
th:first-child, td:first-child { position: sticky; left: 0; background: white; padding-left: 0 }
#verdicts td, #deviations td { white-space: normal }
#claims td:nth-child(8) { white-space: normal; min-width: 11rem }
@media (max-width: 40rem) {
  h1 { font-size: 1.4rem }
  h2 { font-size: 1.15rem }
  #deviations td:not(:first-child) { min-width: 13rem }
  td:first-child { white-space: normal; min-width: 7rem }
  #verdicts td:first-child { min-width: 0 }
  #verdicts :is(th, td):last-child { display: none }
}
"""

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "autolink"])
# The docs' links lead to files that the report is not beside.
_MARKDOWN.add_render_rule("link_open", lambda *_: "")
_MARKDOWN.add_render_rule("link_close", lambda *_: "")
_MARKDOWN.add_render_rule("table_open", lambda *_: '<div class="scrolls" tabindex="0"><table>')
_MARKDOWN.add_render_rule("table_close", lambda *_: "</table></div>")


def from_markdown(text: str) -> str:
    """With each heading a level down, below the page's own."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{int(token.tag[1]) + 1}"
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def heading(title: str) -> str:
    return f"<h2>{escape(title)}</h2>"


def picture(path: Path, title: str) -> str:
    return f'<img alt="{escape(title)}" src="data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}">'


def folded(title: str, html: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{html}</details>"


def page(title: str, sections: Mapping[str, tuple[str, str]]) -> str:
    """`sections` have a title and their HTML, by id. The list of contents follows the first."""
    first, *rest = (f'<section id="{escape(name)}">{html}</section>' for name, (_, html) in sections.items())
    links = "".join(f'<li><a href="#{escape(name)}">{escape(text)}</a>' for name, (text, _) in sections.items())
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
<h1>{escape(title)}</h1>
{first}
<nav>{heading("Contents")}<ul>{links}</ul></nav>
{"".join(rest)}
</html>
"""
