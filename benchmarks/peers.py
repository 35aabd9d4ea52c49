"""The short scripts that a researcher would write instead, each from files to a file.

python -m benchmarks.peers train-follows|predict-follows|names ARGUMENTS

Each imports only what it uses, since its imports are timed too.
"""

import sys
from typing import Any


def _documents(follows: str) -> Any:
    import pandas as pd

    # With pandas' own type for text, this takes three times as long.
    return pd.read_csv(follows, dtype=object).groupby("user", sort=False)["handle"].agg(" ".join)


def train_follows(users: str, follows: str, model: str) -> None:
    import joblib
    import pandas as pd
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    documents = _documents(follows)
    labels = pd.read_csv(users, dtype=str).set_index("user")["gender"][documents.index]
    pipeline = make_pipeline(TfidfVectorizer(analyzer=str.split, min_df=5), LinearSVC())
    joblib.dump(pipeline.fit(documents, labels), model)


def predict_follows(follows: str, model: str, output: str) -> None:
    import joblib

    documents = _documents(follows)
    documents[:] = joblib.load(model).predict(documents)
    documents.to_csv(output)


def names(users: str, output: str) -> None:
    import nomquamgender
    import pandas as pd

    table = pd.read_csv(users, dtype=str)
    table["p_female"] = nomquamgender.NBGC().get_pgf(table["name"].tolist())
    table.to_csv(output, index=False)


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
