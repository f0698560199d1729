"""Reading the report's page as a person would."""


def subjects(page):
    return page.locator(".row .subject").all_inner_texts()


def totals(page):
    """The sidebar's commits by Type."""
    cells = page.locator("#types :is(.name, .size)").all_text_contents()
    pairs = zip(cells[::2], cells[1::2], strict=True)
    return {name: int(size.replace(",", "")) for name, size in pairs if size != "0"}


def search(page, text):
    page.fill("#search", text)
    return subjects(page)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def show(page, sha):
    """Open a commit by its link, and return its view once the diff is there."""
    page.goto(f"{page.url.partition('#')[0]}#commit={sha}")
    page.locator(".story code", has_text=sha[:10]).first.wait_for()
    page.locator(".changes > *").first.wait_for()
    return page.locator("#commit")
