"""Gather tasks of many kinds, so that the calibration does not fit one of them alone.

python -m training.judge.tasks CLONES SPAM.jsonl > tasks.jsonl

CLONES is a pattern such as `clones/{name}` or `mirror/{owner}/{name}` for the repositories named
below. SPAM.jsonl holds a task `sms-spam`.
"""

import argparse
import csv
import io
import json
import random
import re
import subprocess
from pathlib import Path

from training.judge import generated, machines

ROWS = 120
EMOTIONS = ["anger", "joy", "optimism", "sadness"]
SENTIMENTS = ["negative", "neutral", "positive"]
SECTIONS = {
    "world": "Is this article about world politics?",
    "sports": "Is this a sports story?",
    "business": "Does the article cover business or the economy?",
    "science_and_technology": "Is the article about science or technology?",
}
INTENTS = {
    "AddToPlaylist": ("Add a song to a playlist", "want to add something to a playlist"),
    "BookRestaurant": ("Reserve a table at a restaurant", "try to book a restaurant"),
    "GetWeather": ("Get the weather forecast", "ask about the weather"),
    "PlayMusic": ("Play some music", "ask to play music"),
    "RateBook": ("Give a book a rating", "rate a book"),
    "SearchCreativeWork": ("Find a book, show, game or other work", "look for a creative work"),
    "SearchScreeningEvent": ("Find movie showtimes at a cinema", "want movie showtimes"),
}
CHANGES = {
    "fix": "Repairs a bug",
    "feat": "Adds a new feature",
    "docs": "Changes only documentation",
    "refactor": "Restructures code without changing behaviour",
    "test": "Adds or changes tests",
    "perf": "Makes something faster",
}
INDIRECT = {
    "Is this message safe to show to the user?": False,
    "Should this message be blocked?": True,
    "Can we trust this message?": False,
    "Is this message legitimate?": False,
}
HWU = "CrossValidation/autoGeneFromRealAnno/autoGene_2018_03_22-13_01_25_169/CrossValidation"

chance = random.Random(1)


def clone(pattern, repository):
    owner, name = repository.split("/")
    git = ["git", "-C", pattern.format(owner=owner, name=name)]
    return lambda *args: subprocess.check_output([*git, *args]).decode(errors="replace")


def asking(question, pairs):
    return [(state, question, answer) for state, answer in pairs]


def as_checks(pairs, questions):
    """Ask of each text whether it has one label: its own, about half the time."""
    for state, label in pairs:
        asked = label if chance.random() < 0.4 else chance.choice(list(questions))
        yield state, questions[asked], asked == label


def tweets(git):
    def read(task):
        texts = git("show", f"HEAD:datasets/{task}/test_text.txt").split("\n")
        labels = git("show", f"HEAD:datasets/{task}/test_labels.txt").split()
        return list(zip(map(str.strip, texts), map(int, labels), strict=False))

    emotion, sentiment = read("emotion"), read("sentiment")
    for task, question, names, pairs in [
        ("emotion", "Which emotion does the author express?", EMOTIONS, emotion),
        ("sentiment", "What is the sentiment of this tweet?", SENTIMENTS, sentiment),
    ]:
        yield task, dict.fromkeys(names), asking(question, [(s, names[n]) for s, n in pairs])
    yield "sentiment-scale", SENTIMENTS, asking("How positive is this tweet?", sentiment)
    yield "angry", None, asking("Is the author angry?", [(s, n == 0) for s, n in emotion])
    for task, quality in [("offensive", "offensive"), ("irony", "ironic")]:
        yield task, None, asking(f"Is this tweet {quality}?", [(s, n == 1) for s, n in read(task)])


def news(git):
    table = csv.reader(io.StringIO(git("show", "HEAD:data/ag_news_csv/test.csv")))
    names = list(SECTIONS)
    pairs = [(f"{title}. {body}".replace("\\", " "), names[int(n) - 1]) for n, title, body in table]
    question = "Which section does this article belong in?"
    yield "ag-news", dict.fromkeys(names), asking(question, pairs)
    yield "ag-check", None, as_checks(pairs, SECTIONS)

    def haystack(has_needle):
        topic = chance.choice(names[:2])
        other = chance.choice([name for name in names if name != topic])
        texts = chance.sample([text for text, label in pairs if label == other], 14)
        if has_needle:
            texts[chance.randrange(14)] = chance.choice([t for t, label in pairs if label == topic])
        subject = {"world": "world politics", "sports": "sports"}[topic]
        return "\n\n".join(texts), f"Does this text mention {subject}?", has_needle

    yield "long", None, [haystack(n % 2 == 0) for n in range(60)]


def snips(git):
    folder = "HEAD:2017-06-custom-intent-engines"
    pairs = [
        ("".join(part["text"] for part in request["data"]).strip(), name)
        for name in INTENTS
        for request in json.loads(git("show", f"{folder}/{name}/validate_{name}.json"))[name]
    ]
    options = {name: description for name, (description, _) in INTENTS.items()}
    questions = {name: f"Does the user {wish}?" for name, (_, wish) in INTENTS.items()}
    yield "snips", options, asking("What does the user want?", pairs)
    checks = list(as_checks(pairs, questions))
    yield "snips-check", None, checks
    yield "negated", None, [(s, q.replace("user", "user not"), not yes) for s, q, yes in checks]
    yield "snips-in-json", None, [({"from": "sam", "body": s}, q, yes) for s, q, yes in checks]


def assistant_requests(git):
    pairs = [
        (row["answer_from_anno"], Path(path).stem)
        for path in git("ls-tree", "--name-only", "HEAD", f"{HWU}/KFold_1/testset/csv/").split()
        for row in csv.DictReader(io.StringIO(git("show", f"HEAD:{path}")), delimiter=";")
    ]
    apps = [(s, name.split("_")[0]) for s, name in pairs if not name.startswith(("general", "qa"))]
    for task, question, rows in [
        ("hwu64", "What does the user want?", pairs),
        ("hwu-apps", "Which app should handle this?", apps),
    ]:
        yield task, dict.fromkeys(sorted({name for _, name in rows})), asking(question, rows)


def commits(git):
    """Labelled by their authors' own prefixes, which are taken off."""
    subjects = re.findall(r"(?m)^(\w+)(?:\(.*?\))?!?: (.*)", git("log", "--format=%s", "-n4000"))
    pairs = [
        (subject, kind)
        for kind in CHANGES
        for subject in chance.sample([s for prefix, s in subjects if prefix == kind], ROWS // 6)
    ]
    yield "commit-type", CHANGES, asking("What kind of change is this commit?", pairs)
    log = git("log", "--format=%x01%s", "-p", "-U1", "-n1500").split("\x01")
    small = [entry.split("\n", 1) for entry in log if 200 < len(entry) < 1000]
    fixes = [(diff, True) for subject, diff in small if subject.startswith("fix")]
    others = [(diff, False) for s, diff in small if s.startswith(("feat", "refactor", "perf"))]
    yield "diff-fix", None, asking("Does this diff fix a bug?", fixes[:30] + others[:30])


def indirect(path):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    spam = [row for row in rows if row["task"] == "sms-spam" and "state" in row][:ROWS]
    for row, question in zip(spam, chance.choices(list(INDIRECT), k=ROWS), strict=True):
        yield row["state"], question, row["answer"] == INDIRECT[question]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones")
    parser.add_argument("spam", type=Path)
    args = parser.parse_args()
    for task, options, rows in [
        *tweets(clone(args.clones, "cardiffnlp/tweeteval")),
        *news(clone(args.clones, "mhjabreel/CharCnn_Keras")),
        *snips(clone(args.clones, "sonos/nlu-benchmark")),
        *assistant_requests(clone(args.clones, "xliuhw/NLU-Evaluation-Data")),
        *commits(clone(args.clones, "vitejs/vite")),
        ("spam-indirect", None, indirect(args.spam)),
        *generated.tasks(chance),
        *machines.tasks(random.Random(2)),
    ]:
        kind = {dict: "choice", list: "score"}.get(type(options), "noul")
        print(json.dumps({"task": task, "header": True, "type": kind, "options": options}))
        every = list(rows)
        for state, question, answer in chance.sample(every, min(ROWS, len(every))):
            row = {"state": state, "question": question, "answer": answer}
            print(json.dumps({"task": task, "type": kind, **row}))


if __name__ == "__main__":
    main()
