import pytest

from tests.scripted import scripted_scan

FIX = "Check the length before copying"


def fate_of(sha, repo, **options):
    review = scripted_scan(repo, {}, **options).review(sha)
    return review.reverted_by, review.relanded_by


@pytest.fixture
def fix(repo):
    repo.commit("Start")
    return repo.commit(f"{FIX} (#12)")


@pytest.mark.parametrize(
    "message",
    [
        "Back out\n\nThis reverts commit {sha}.",
        "Revert {sha:.8} for now",
        f'Revert "{FIX}" (#13)',
        f"revert: {FIX.lower()}",
        f'Revert "{FIX}"\n\nThis reverts commit {"1" * 40}.',
    ],
)
def test_a_revert_is_found_even_outside_the_selection(repo, fix, message):
    revert = repo.commit(message.format(sha=fix))
    assert fate_of(fix, repo, commits=[fix]) == (revert, None)


@pytest.mark.parametrize("message", ["This partially reverts commit {sha}", "Do not revert {sha}"])
def test_a_mention_is_no_revert(repo, fix, message):
    repo.commit(message.format(sha=fix))
    assert fate_of(fix, repo) == (None, None)


@pytest.mark.parametrize(
    "message", ["Undo\n\nThis reverts commit {revert}.", FIX, f'Reland "{FIX}"']
)
def test_landing_again_and_being_reverted_again(repo, fix, message):
    revert = repo.commit(f"Back out\n\nThis reverts commit {fix}.")
    again = repo.commit(message.format(revert=revert))
    assert fate_of(fix, repo) == (revert, again)
    last = repo.commit(f"No\n\nThis reverts commit {again}.")
    assert fate_of(fix, repo) == (last, None)


def test_a_copy_from_before_the_revert_is_no_relanding(repo, fix):
    copy = repo.commit(FIX)
    revert = repo.commit(f"Back out\n\nThis reverts commit {fix}.")
    assert fate_of(fix, repo) == (revert, None)
    assert fate_of(copy, repo) == (None, None)


def test_a_later_scan_tells_an_earlier_one(repo, fix, run, rows):
    first = scripted_scan(repo, {}, new=True).info.id
    revert = repo.commit(f"Back out\n\nThis reverts commit {fix}.")
    assert [review.reverts for review in scripted_scan(repo, {}, new=True).reviews()] == [fix]
    assert rows("export", first)[0]["reverted_by"] == revert
    assert f"reverted by {revert[:10]}" in run("show", first).stdout
