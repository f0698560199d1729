"""A page of plain HTML, which runs and loads nothing."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from commit_miner.report.text import clean

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def page(title: str, paragraphs: Iterable[str], body: Iterable[str]) -> Iterator[str]:
    """`title` and `paragraphs` are text, and `body` is HTML."""
    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{as_html(title)}</title>"
    yield f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"
    yield f"<h1>{as_html(title)}</h1>"
    yield from (f"<p>{as_html(paragraph)}</p>" for paragraph in paragraphs)
    yield from body
    yield "</html>"


def as_html(text: str) -> str:
    return escape(clean(text))
