import pytest

from commit_miner.advisories.prose import ranges_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Parser before 1.2.3 and 2.x prior to v2.0.1 crashes.", "before 1.2.3; before 2.0.1"),
        ("This is patched in Waitress\n2.1.1.", "before 2.1.1"),
        ("Versions 0.3.8 and 0.4.1 contain a patch for this.", "before 0.3.8; before 0.4.1"),
        ("Parser through 1.2.3 crashes.", "through 1.2.3"),
        ("Parser 1.2.3 and earlier crash. Upgrade to 1.3.0rc1.", "through 1.2.3 before 1.3.0rc1"),
        ("It affects 1.0 up to (excluding) 1.4.", "from 1.0 before 1.4"),
        ("It affects versions between 1.0 and 1.4.", "from 1.0 through 1.4"),
        ("Upgrade from 1.1.0 to 1.2.0.", "before 1.2.0"),
        ("A flaw in Magick prior to 7.1.0-30.", "before 7.1.0-30"),
        ("OpenSSL before 0.9.8zb and OpenSSH before 7.7p1", "before 0.9.8zb; before 7.7p1"),
        ("Patched versions: 1.0.1, 1.2.0 & 1.3.0", "before 1.0.1; before 1.2.0; before 1.3.0"),
        (
            "### Patches\n\n- 1.2.5\n- 2.0.1\n\n### Credits\n\nBy 3.14 labs.",
            "before 1.2.5; before 2.0.1",
        ),
        ("Not affected: < 8.17.0", "from 8.17.0"),
        ("Versions before 1.1.0 are not affected.", "from 1.1.0"),
        ("This does not affect releases prior to 1.1. Fixed in 1.2.", "from 1.1 before 1.2"),
        ("Shop before 1.2 overflows, though default setups are not affected.", "before 1.2"),
        (
            "With zlib before 1.2.0.4 it overflows.\n"
            "- Affected versions: curl 7.10.5 to and including 8.11.1\n"
            "- Not affected versions: curl < 7.10.5 and >= 8.12.0",
            "from 7.10.5 through 8.11.1 before 8.12.0",
        ),
        ("Magick 7.0.6-1 has a memory leak. It needs zlib 9.1.", "through 7.0.6-1"),
        ("### Patches\n_Has the problem been patched? To what?_\n\nshop v.1.0.6", "before 1.0.6"),
        ("Affected versions: 1.0.1, 1.1.0", "through 1.1.0"),
        ("[Security] HTTP 1.1 requests to 127.0.0.1 crash it with TLS before 1.3.", ""),
        ("The decoder loops for ever on an image whose aspect ratio is < 0.5 or so.", ""),
        ("It crashes:\n```\nif version < 1.2.3:\n```\n", ""),
    ],
)
def test_versions_are_read_from_prose(text, expected):
    assert "; ".join(map(str, ranges_in(text))) == expected
