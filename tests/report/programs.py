"""Programs that some tests need, and that a user's machine may lack."""

import os
import shutil

import pytest

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
# Users have this default, which gives each file storage of its own. Automation turns it off.
FIREFOX_PREFERENCES = {"security.fileuri.strict_origin_policy": True}


def find_chromium():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


def required(path, name):
    """`path`, if the program was found. Without it a test skips, except in CI, where it fails."""
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return path
