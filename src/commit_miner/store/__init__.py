"""Scans, reviews, verdicts and cached answers, in one SQLite file."""

from commit_miner.store.answers import Answers
from commit_miner.store.database import Database, StoreError
from commit_miner.store.entries import Entries
from commit_miner.store.members import Members
from commit_miner.store.packages import Packages
from commit_miner.store.reviews import Reviews
from commit_miner.store.scans import ScanInfo, Scans
from commit_miner.store.verdicts import Verdicts
from commit_miner.store.watches import Watches

__all__ = [
    "Answers",
    "Database",
    "Entries",
    "Members",
    "Packages",
    "Reviews",
    "ScanInfo",
    "Scans",
    "StoreError",
    "Verdicts",
    "Watches",
]
