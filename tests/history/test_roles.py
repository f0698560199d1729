import pytest

from commit_miner.history import Role, role_of

PATHS = {
    Role.SOURCE: """src/com/example/App.java public/index.php .github/workflows/test.yml test.py
        CMakeLists.txt docs/CMakeLists.txt docs/conf.py drivers/media/usb.c bin/run secrets.py
        lib/credentials.go .env.example requirements-dev.txt src/main/java/test/Runner.java
        resources/views/vendor/mail.php spec/parser.go latest.go build/release.js
        src/Changes.java news/index.php changes/apply.py history.c bin/changelog Changes.pm""",
    Role.TEST: "tests/app.py src/test/java/AppTest.java a/b_test.go ui/a.spec.tsx spec/a/b.rb",
    Role.DOCS: """README README.md docs/intro.txt CHANGES.rst LICENSE-MIT expat/Changes HISTORY
        Changelog ChangeLog.d/overflow.txt src/changes/changes.xml newsfragments/12.bugfix
        debian/changelog NEWS-2.4 release_notes.txt releasenotes/notes/fix-3f.yaml""",
    Role.LOCKFILE: "Cargo.lock web/package-lock.json go.sum",
    Role.GENERATED: "static/app.min.js api/api.pb.go",
    Role.VENDORED: "vendor/a/b.go web/node_modules/a/index.js",
    Role.SECRET: ".env app/.env.local prod.env a.py/.env tests/server.KEY config/secrets.yml",
}


@pytest.mark.parametrize(
    ("path", "role"), [(path, role) for role, paths in PATHS.items() for path in paths.split()]
)
def test_role(path, role):
    assert role_of(path) is role
