"""The one order of security fixes, for every list that ranks them."""

from collections.abc import Iterable
from dataclasses import replace

from commit_miner.review.labels import SECURITY_TYPES
from commit_miner.review.records import Entry, Review


def is_flagged(review: Review | Entry) -> bool:
    """Whether the model or a person takes it for a security fix."""
    return review.type in SECURITY_TYPES or review.decision == "confirm"


def security_order(review: Review | Entry) -> tuple[int, float]:
    """A sort key: confirmed commits first, rejected ones last, and then by the score shown."""
    group = {"confirm": 0, None: 1, "reject": 2}[review.decision]
    return group, 1 if review.security is None else -review.security


def rank(reviews: Iterable[Review]) -> list[Review]:
    """The flagged reviews, best first, with one row for all copies of a change."""
    return fold_twins(sorted(filter(is_flagged, reviews), key=security_order))


def without_twins(entries: Iterable[Entry]) -> list[Entry]:
    """The first copy of each change."""
    first = dict[object, Entry]()
    for entry in entries:
        first.setdefault((entry.twin_of or entry.sha, entry.decision), entry)
    return list(first.values())


def pick_key(review: Review) -> object:
    """What a commit has in common with its cherry-pick in another repository."""
    return review.author, review.subject, review.files


def fold_twins(reviews: Iterable[Review]) -> list[Review]:
    """Keep the first copy of each change, with the others' shas in its `twins`."""
    kept, places = list[Review](), dict[object, int]()
    for review in reviews:
        # Copies that were reverted or judged differently are different news.
        fate = (review.decision, bool(review.reverted_by and not review.relanded_by))
        same_change = (review.twin_of or review.sha, fate)
        picked = (pick_key(review), fate)
        place = places.get(same_change)
        if place is None and picked in places and kept[places[picked]].source != review.source:
            place = places[picked]  # A fork's cherry-pick, in a fleet.
        if place is None:
            places[same_change] = places[picked] = len(kept)
            kept.append(review)
            continue
        first = kept[place]
        sources = dict.fromkeys((*first.also_in, review.source, *review.also_in))
        also_in = tuple(source for source in sources if source != first.source)
        kept[place] = replace(first, also_in=also_in, twins=(*first.twins, review.sha))
    return kept
