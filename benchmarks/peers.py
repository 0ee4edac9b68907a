"""bogofilter, and scikit-learn's character n-gram SVM."""

import pickle
import subprocess
import sys
import tempfile


class Bogofilter:
    def __init__(self, scratch):
        self.command = ["bogofilter", "-C", "-d", tempfile.mkdtemp(dir=scratch)]

    def train(self, labelled):
        for label, flag in (("spam", "-s"), ("ham", "-n")):
            if paths := [str(path) for own, path in labelled if own == label]:
                subprocess.run([*self.command, flag, "-b"], input="\n".join(paths), text=True, check=True)
        return self

    def scores(self, paths):
        """Spamicity to 16 digits. Its verdict is spam from 0.99."""
        names = "\n".join(map(str, paths))
        done = subprocess.run([*self.command, "-TT", "-b"], input=names, text=True, capture_output=True)
        found = dict(line.rsplit(" ", 1) for line in done.stdout.splitlines())
        return [float(found[str(path)]) for path in paths]

    def online(self, labelled):
        scores = []
        for number, (label, path) in enumerate(labelled):
            scores.append(self.scores([path])[0] if number else 0.5)
            self.train([(label, path)])
        return scores


def svm(rows):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(vectorizer, LinearSVC()).fit(
        [text for _, text in rows], [label for label, _ in rows]
    )


def main(action, data, model):
    """As a process, for timing: `train TABLE MODEL` or `classify LINES MODEL`."""
    with open(data, encoding="utf-8") as lines, open(model, "wb" if action == "train" else "rb") as file:
        if action == "train":
            pickle.dump(svm([line.rstrip("\n").split("\t", 1) for line in lines]), file)
        else:
            print("\n".join(pickle.load(file).predict(list(lines))))


if __name__ == "__main__":
    main(*sys.argv[1:])
