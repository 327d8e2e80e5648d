import csv

import pytest


@pytest.fixture
def sheet(tmp_path):
    """Saves rows as a CSV file, and gives its path."""

    def save(rows, name="rows.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return save


@pytest.fixture
def report(page):
    """Opens an HTML file, which must ask for nothing else."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def show(path):
        page.goto(path.as_uri())
        return page

    yield show
    assert len(requests) == 1
