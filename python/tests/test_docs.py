import re

import pytest


def test_the_dies_formula_gives_its_test_vectors(root):
    page, formula = (root / "docs/die.md").read_text(), {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], formula)
    vectors = re.findall(r"\| (\d+) \| `(\d+)` \| \d \| (.*) \|", page)
    assert len(vectors) == 4
    for seed, rolls, starters in vectors:
        die = formula["rolls"](int(seed))
        assert "".join(str(next(die)) for _ in rolls) == rolls
        assert ", ".join(str(formula["starter"](int(seed), players)) for players in (2, 3, 4)) == starters


@pytest.mark.parametrize("pattern", ["README.md", "*/README.md", "docs/*.md", "checkpoints/*/README.md"])
def test_links_lead_somewhere(pattern, root):
    links = [
        (page, link) for page in root.glob(pattern) for link in re.findall(r"\]\((?!http)(.+?)\)", page.read_text())
    ]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), f"{page}: {link}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], (
                f"{page}: {link}"
            )
