import pytest

from commit_miner.history import FileChange, PathRules, Repository, Role, read_commits, role_of


def file(path, old_path=None):
    return FileChange(path, role_of(path), old_path=old_path)


def test_exclusion_beats_inclusion_and_nothing_includes_a_secret():
    rules = PathRules(include=("tests/", ".env"), exclude=("*.snap",))
    assert rules.allows(file("tests/a.py"), by_default=False)
    assert not rules.allows(file("README.md"), by_default=False)
    assert not rules.allows(file("tests/a.snap"))
    assert not rules.allows(file(".env"))


def test_a_rename_is_excluded_by_either_path():
    rules = PathRules(include=("pub/",), exclude=("private/",))
    assert rules.allows(file("pub/a.c", "old/a.c"))
    assert not rules.allows(file("pub/a.c", "private/a.c"))
    assert not rules.allows(file("private/a.c", "pub/a.c"))


SECRET = """.env-prod .env_local .env.prod.bak .envrc.local env.production app.env.local .dev.vars
    prod.tfvars a.auto.tfvars.json terraform.tfstate.backup id_rsa_deploy keys/id_ed25519.old
    secrets.prod.yaml k8s/db-secret.yaml aws_credentials.csv client_secret_12.apps.json .secrets
    secrets.production kubeconfig prod.kubeconfig _netrc .vault-token serviceAccountKey.json
    server.key.bak etc/ssh_host_rsa_key deploy_rsa"""
ORDINARY = """.env.example .env.local.sample .env.ts env.py env.d.ts environment.yml id_rsa.pub
    id_rsa_test.go secrets.prod.py kubeconfig.go secrets.example.yml secretary.json bin/env
    .github/workflows/secret-scan.yml git-credential-store credentials.schema.json"""


@pytest.mark.parametrize("path", [*SECRET.split(), *ORDINARY.split()])
def test_secret_files(path):
    assert (role_of(path) is Role.SECRET) == (path in SECRET.split())


@pytest.mark.parametrize("old", ["private/é.c", ".env"])
def test_a_file_that_a_merge_renames_keeps_its_old_path(repo, old):
    lines = "".join(f"int f{n};\n" for n in range(30))
    start = repo.commit("Start", {old: lines + "int withheld;\n"})
    side = repo.commit("Side", {"side.c": "1\n"}, branch="side", parents=[start])
    main = repo.commit("Main", {"main.c": "1\n"})
    files = {old: None, "pub/a.c": lines, "side.c": "1\n"}
    merge = repo.commit("Merge", files, parents=[main, side])
    [[moved]] = (commit.files for commit in read_commits(Repository.open(repo), [merge]))
    assert (moved.path, moved.old_path) == ("pub/a.c", old)
    assert not PathRules(exclude=("private/",)).allows(moved)
