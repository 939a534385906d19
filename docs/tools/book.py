"""The MkDocs hooks that make a site from the pages, which are written for GitHub.

Each file keeps its path in the repository, so no link has to change.
"""

from __future__ import annotations

import re
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

from repository import LESSONS, PAGES, ROOT

from links import linked_files
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url
from mkdocs.utils.templates import TemplateContext
from standalone import single_file
from translations import CHINESE, ORIGINALS

# The search needs jieba to find Chinese words. Its dictionary lacks the word for "kernel".
import_module("jieba").add_word("核函数")

HOME, CHINESE_HOME = ROOT / "README.md", CHINESE / "README.md"
LESSON_PAGES = [lesson / "README.md" for lesson in LESSONS]
DOWNLOADS = (".svg", ".ipynb", ".json")  # Any other linked file is shown as a page.
LEXERS = {".cu": "cuda", ".cuh": "cuda", ".cpp": "cpp", ".hpp": "cpp", ".py": "python"}
DOWNLOAD_TEXT = {"en": "Download this example as a single file", "zh": "下载这个示例的单文件版本"}
STYLE = ".md-code__button { color: var(--md-default-fg-color--light); }"  # Easier to see.
RANK_FIRST = "---\nsearch: {boost: 3}\n---\n"


class SourcePage(File):
    def is_documentation_page(self) -> bool:
        return True


def uri(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def language(page: Path) -> str:
    return "zh" if page.parent == CHINESE else "en"


def single_file_uri(lesson: Path) -> str:
    return f"single-file/example-{lesson.name[:2]}.cu"


def entry(page: Path) -> dict[str, str]:
    title = re.search(r"(?m)^# (.*)", page.read_text(encoding="utf-8"))
    return {title[1].replace("`", "") if title else page.stem: uri(page)}


def on_config(config: MkDocsConfig) -> None:
    """Writes the navigation. The manual has the order in which the README last links its pages."""
    course = [HOME, *LESSON_PAGES]
    chinese = [CHINESE_HOME, *sorted(ORIGINALS)]
    others = sorted(set(PAGES) - {*course, *chinese})
    experiments = [page for page in others if ROOT / "lessons" in page.parents]
    position = {page: k for k, page in enumerate(linked_files(HOME))}
    manual = sorted(
        set(others) - set(experiments), key=lambda page: (position.get(page, 1e9), page)
    )
    tabs = {"Course": course, "Experiments": experiments, "Manual": manual, "简体中文": chinese}
    config.nav = [{name: [entry(page) for page in pages]} for name, pages in tabs.items()]


def with_download(text: str, page: Path, lesson: Path) -> str:
    """Adds the link at the start of the section that compiles the example."""
    command = text.find(f"{lesson.name}/example.cu")
    heading = list(re.finditer(r"(?m)^##? .*\n", text[:command]))[-1]
    target = get_relative_url(single_file_uri(lesson), uri(page))
    link = f'\n<p><a href="{target}" download>{DOWNLOAD_TEXT[language(page)]}</a></p>\n'
    return text[: heading.end()] + link + text[heading.end() :]


def page_text(page: Path) -> str:
    text = re.sub(r"(?m)^<!--.*-->\n", "", page.read_text(encoding="utf-8"))
    text = text.replace("<details>", '<details markdown="1">\n')
    original = ORIGINALS.get(page, page)
    if original in LESSON_PAGES:
        return RANK_FIRST + with_download(text, page, original.parent)
    return text


def files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*.*") if "__pycache__" not in file.parts)


def source_text(path: Path) -> str:
    start = f"---\ntitle: {path.name}\nsearch: {{exclude: true}}\n---\n# `{uri(path)}`\n\n"
    if path.is_dir():
        names = [file.relative_to(path.parent).as_posix() for file in files_in(path)]
        return start + "".join(f"- [`{name}`]({quote(name)})\n" for name in names)
    code = path.read_text(encoding="utf-8")
    return f'{start}````{LEXERS.get(path.suffix, "text")} linenums="1"\n{code}````\n'


def linked_file(path: Path, config: MkDocsConfig) -> File:
    if path.suffix in DOWNLOADS:
        return File.generated(config, uri(path), abs_src_path=str(path))
    page = SourcePage.generated(
        config, uri(path), content=source_text(path), inclusion=InclusionLevel.NOT_IN_NAV
    )
    page.dest_uri = uri(path).lstrip(".") + ".html"  # GitHub Pages leaves out hidden folders.
    return page


def on_files(files: Files, config: MkDocsConfig) -> Files:
    linked = {file for page in PAGES for file in linked_files(page) if file.exists()}
    linked |= {file for folder in linked if folder.is_dir() for file in files_in(folder)}
    texts = {uri(page): page_text(page) for page in PAGES} | {"style.css": STYLE}
    texts |= {single_file_uri(lesson): single_file(lesson) for lesson in LESSONS}
    return Files(
        [file for file in files if file.src_dir != config.docs_dir]  # Those of the theme.
        + [File.generated(config, name, content=text) for name, text in texts.items()]
        + [linked_file(path, config) for path in sorted(linked - set(PAGES))]
    )


def on_page_context(
    context: TemplateContext, page: Page, config: MkDocsConfig, **_: object
) -> None:
    """Sets the language of the menus. The language switch leads to the same page, if it exists."""
    path = ROOT / page.file.src_uri
    english = ORIGINALS.get(path, HOME) if language(path) == "zh" else path
    chinese = next((one for one in ORIGINALS if ORIGINALS[one] == english), CHINESE_HOME)
    urls = {ROOT / one.src_uri: one.url for one in context["pages"]}
    config.theme["language"] = language(path)
    config.extra["alternate"] = [
        {"name": "English", "lang": "en", "link": urls[english]},
        {"name": "简体中文", "lang": "zh", "link": urls[chinese]},
    ]


def on_post_page(output: str, **_: object) -> str:
    """The theme would take each of these links for the root of a site, and ask it for a sitemap."""
    return re.sub(r'<link rel="alternate"[^>]*>', "", output)
