"""The manual's own consistency."""

import re

from harness import ROOT


def test_every_link_of_the_manual_leads_somewhere() -> None:
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, target, anchor)


def test_the_manual_is_short_and_its_index_has_every_page() -> None:
    pages = {page.name: page.read_text() for page in (ROOT / "docs").glob("*.md")}
    readme = len((ROOT / "README.md").read_text().split())
    assert readme <= 900 and readme + sum(len(text.split()) for text in pages.values()) <= 16_000
    assert set(re.findall(r"\((\S+\.md)\)", pages["README.md"])) == set(pages) - {"README.md"}
