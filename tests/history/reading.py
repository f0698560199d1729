from commit_miner.history import Repository, Selection, read_commits, select


def read(path, **options):
    repository = Repository.open(path)
    return list(read_commits(repository, select(repository, Selection(all=True)), **options))


def signed(commit, sign="+"):
    lines = (line for file in commit.files for hunk in file.hunks() for line in hunk.lines())
    return [line.text for line in lines if line.sign == sign]
