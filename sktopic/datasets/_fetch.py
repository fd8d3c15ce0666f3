"""The public corpora of the thesis. They belong to the people whom each citation names."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pandas as pd

from sktopic.datasets._download import DataHome, checksums, fetch_file, resolve_home
from sktopic.datasets._edges import attach_edges, read_edges
from sktopic.datasets._read import read_corpus

_OCTIS = "Terragni, Fersini, Galuzzi, Tropeano and Candelieri (2021), OCTIS"
_STTM = "Qiang, Qian, Li, Yuan and Wu (2019), Short text topic modeling techniques"
_EC_RTM = "Terragni, Nozza, Fersini and Messina (2020), Which matters most?"
_M10 = "Lim and Buntine (2014); Pan et al. (2016)"
OCTIS_CREDITS = {
    "20NewsGroup": "Lang (1995)",
    "BBC_News": "Greene and Cunningham (2006); the BBC",
    "DBLP": "Pan et al. (2016); DBLP",
    "DBPedia_IT": "DBpedia",
    "Europarl_IT": "Koehn (2005)",
    "M10": _M10,
}
STTM_LABEL_FILES = {
    "GoogleNews": "GoogleNews_LABEL.txt",
    "SearchSnippets": "SearchSnippets_label.txt",
    "StackOverflow": "StackOverflow_label.txt",
    "Tweet": "Tweet_LABEL.txt",
}
NETWORK_CREDITS = {"Cora": "McCallum et al.", "M10": _M10, "WebKB": "the CMU text learning group"}


def fetch_octis(
    name: str,
    *,
    data_home: DataHome = None,
    download_if_missing: bool = True,
    verbose: bool = False,
) -> pd.DataFrame:
    """Fetch one of OCTIS's preprocessed corpora, with its published split.

    Files come from a pinned commit, and are checked by their checksums; "20NewsGroup" by its
    number of rows. Use ``corpus["text"].str.split()`` for the published tokens.

    Parameters
    ----------
    name : {"BBC_News", "M10", "DBPedia_IT", "20NewsGroup", "DBLP", "Europarl_IT"}
        The corpus, in any case.
    data_home : path, default=None
        Where files are kept. None means ``$SKTOPIC_DATA``, or else ``~/sktopic_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an OSError that says where to put it.
    verbose : bool, default=False
        Whether to show the download's progress.

    Returns
    -------
    corpus : pandas.DataFrame
        With the columns ``text``, ``split`` ("train", "val" or "test") and, but for
        "Europarl_IT", ``label``. ``corpus.attrs["citation"]`` says whom to credit.

    References
    ----------
    S. Terragni et al., "OCTIS: comparing and optimizing topic models is simple!", EACL, 2021.

    Examples
    --------
    >>> from sktopic.datasets import fetch_octis
    >>> fetch_octis("BBC_News").shape  # doctest: +SKIP
    (2225, 3)
    """
    name = _choose(name, OCTIS_CREDITS)
    path = fetch_file(data_home, download_if_missing, verbose, f"octis/{name}/corpus.tsv")
    return _credited(read_corpus(path, format="octis"), _OCTIS, OCTIS_CREDITS[name])


def fetch_short_texts(
    name: str,
    *,
    data_home: DataHome = None,
    download_if_missing: bool = True,
    verbose: bool = False,
) -> pd.DataFrame:
    """Fetch one of the labelled corpora of short texts that STTM collects.

    They have no published split. Use ``corpus["text"].str.split()`` for the published tokens.

    Parameters
    ----------
    name : {"GoogleNews", "SearchSnippets", "StackOverflow", "Tweet"}
        The corpus, in any case.
    data_home : path, default=None
        Where files are kept. None means ``$SKTOPIC_DATA``, or else ``~/sktopic_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an OSError that says where to put it.
    verbose : bool, default=False
        Whether to show the download's progress.

    Returns
    -------
    corpus : pandas.DataFrame
        With the columns ``text`` and ``label``. ``corpus.attrs["citation"]`` says whom to credit.

    References
    ----------
    J. Qiang et al., "Short text topic modeling techniques, applications, and performance:
    a survey", 2019.

    Examples
    --------
    >>> from sktopic.datasets import fetch_short_texts
    >>> fetch_short_texts("Tweet").shape  # doctest: +SKIP
    (2472, 2)
    """
    name = _choose(name, STTM_LABEL_FILES)
    fetch = partial(fetch_file, data_home, download_if_missing, verbose)
    corpus = read_corpus(fetch(f"sttm/{name}.txt"), format="lines")
    corpus["label"] = list(map(int, _lines(fetch(f"sttm/{STTM_LABEL_FILES[name]}"))))
    return _credited(corpus, _STTM, *["Phan et al. (2008)"] * (name == "SearchSnippets"))


def fetch_wiki20k(
    *, data_home: DataHome = None, download_if_missing: bool = True, verbose: bool = False
) -> pd.DataFrame:
    """Fetch 20,000 preprocessed abstracts of English Wikipedia.

    They have no labels and no published split.

    Parameters
    ----------
    data_home : path, default=None
        Where files are kept. None means ``$SKTOPIC_DATA``, or else ``~/sktopic_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an OSError that says where to put it.
    verbose : bool, default=False
        Whether to show the download's progress.

    Returns
    -------
    corpus : pandas.DataFrame
        With the column ``text`` alone. ``corpus.attrs["citation"]`` says whom to credit.

    References
    ----------
    F. Bianchi, S. Terragni and D. Hovy, "Pre-training is a hot topic", ACL, 2021.

    Examples
    --------
    >>> from sktopic.datasets import fetch_wiki20k
    >>> fetch_wiki20k().shape  # doctest: +SKIP
    (20000, 1)
    """
    name = "wiki20k/dbpedia_sample_abstract_20k_prep.txt"
    corpus = read_corpus(fetch_file(data_home, download_if_missing, verbose, name), format="lines")
    return _credited(corpus, "Bianchi, Terragni and Hovy (2021)", "DBpedia; Wikipedia")


def fetch_network(
    name: str,
    *,
    data_home: DataHome = None,
    download_if_missing: bool = True,
    verbose: bool = False,
) -> pd.DataFrame:
    """Fetch a network of linked documents, with its published split.

    The texts are bags of words, in which entities start with ``ENTITY/``; fit on
    ``corpus.assign(text=corpus["text"].str.split())`` to keep them as they are. Cora has its
    whole citation graph. The others have no links between the splits.

    Parameters
    ----------
    name : {"Cora", "M10", "WebKB"}
        The network, in any case.
    data_home : path, default=None
        Where files are kept. None means ``$SKTOPIC_DATA``, or else ``~/sktopic_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an OSError that says where to put it.
    verbose : bool, default=False
        Whether to show the download's progress.

    Returns
    -------
    corpus : pandas.DataFrame
        With the columns ``id``, ``text``, ``label``, ``split`` ("train" or "test") and
        ``links``. ``corpus.attrs["citation"]`` says whom to credit.

    References
    ----------
    S. Terragni, PhD thesis, section 4.3.

    Examples
    --------
    >>> from sktopic.datasets import fetch_network
    >>> fetch_network("Cora").shape  # doctest: +SKIP
    (2708, 5)
    """
    name = _choose(name, NETWORK_CREDITS)
    fetch = partial(fetch_file, data_home, download_if_missing, verbose)
    folder = f"networks/{name.lower()}_processed"
    words = _lines(fetch(f"{folder}/train_vocab.txt"))
    parts: list[pd.DataFrame] = []
    links = []
    for split in "train", "test":
        part = read_corpus(fetch(f"{folder}/{split}_index.txt"), format="ldac", vocabulary=words)
        if name != "Cora":
            pairs = read_edges(fetch(f"{folder}/{split}_link.txt"))
            links.append(pairs.astype(int) + sum(map(len, parts)))
        parts.append(part.assign(label=_lines(fetch(f"{folder}/{split}_labels.txt")), split=split))
    if name == "Cora":
        links.append(read_edges(fetch(f"{folder}/all_links.txt")).astype(int))
    corpus = attach_edges(pd.concat(parts, ignore_index=True), pd.concat(links))
    return _credited(
        corpus[["id", "text", "label", "split", "links"]], _EC_RTM, NETWORK_CREDITS[name]
    )


def fetch_entity_constraints(
    name: str,
    *,
    data_home: DataHome = None,
    download_if_missing: bool = True,
    verbose: bool = False,
) -> pd.DataFrame:
    """Fetch the must-links between the entities and words of a network.

    They were drawn from embeddings, at the thesis's thresholds.

    Parameters
    ----------
    name : {"Cora", "WebKB"}
        The network, in any case.
    data_home : path, default=None
        Where files are kept. None means ``$SKTOPIC_DATA``, or else ``~/sktopic_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an OSError that says where to put it.
    verbose : bool, default=False
        Whether to show the download's progress.

    Returns
    -------
    constraints : pandas.DataFrame
        As from `read_edges`, with ``between``: "entity_entity" or "entity_word".

    References
    ----------
    S. Terragni, PhD thesis, section 4.3.

    Examples
    --------
    >>> from sktopic.datasets import fetch_entity_constraints
    >>> fetch_entity_constraints("Cora").columns.tolist()  # doctest: +SKIP
    ['source', 'target', 'kind', 'between']
    """
    prefix = f"networks/{_choose(name, ['Cora', 'WebKB']).lower()}_processed/entity_"
    fetch = partial(fetch_file, data_home, download_if_missing, verbose)
    parts = [
        read_edges(fetch(file)).assign(between=Path(file).parent.name.removesuffix("_constraints"))
        for file in checksums()
        if file.startswith(prefix)
    ]
    return _credited(pd.concat(parts, ignore_index=True), _EC_RTM)


def fetch_20newsgroups(
    *, data_home: DataHome = None, download_if_missing: bool = True
) -> pd.DataFrame:
    """Fetch the raw posts of 20 Newsgroups, without headers, quotes and signatures.

    scikit-learn does the download, and checks its checksum.

    Parameters
    ----------
    data_home : path, default=None
        Where files are kept. None means ``$SKTOPIC_DATA``, or else ``~/sktopic_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an OSError that says where to put it.

    Returns
    -------
    corpus : pandas.DataFrame
        With the columns ``text``, ``label`` and ``split`` ("train" or "test", by date).
        ``corpus.attrs["citation"]`` says whom to credit.

    References
    ----------
    K. Lang, "NewsWeeder: learning to filter netnews", ICML, 1995.

    Examples
    --------
    >>> from sktopic.datasets import fetch_20newsgroups
    >>> fetch_20newsgroups().shape  # doctest: +SKIP
    (18846, 3)
    """
    from sklearn import datasets

    home, parts = resolve_home(data_home), []
    for split in "train", "test":
        try:
            posts = datasets.fetch_20newsgroups(
                data_home=home,
                subset=split,
                remove=("headers", "footers", "quotes"),
                shuffle=False,
                download_if_missing=download_if_missing,
            )
        except OSError as error:
            raise OSError(
                f"20 Newsgroups is missing, and was not downloaded ({error}). Fetch it on another "
                f"machine, and copy 20news-bydate_py3.pkz from its data_home to {home}."
            ) from error
        labels = [posts.target_names[target] for target in posts.target]
        parts.append(pd.DataFrame({"text": posts.data, "label": labels, "split": split}))
    return _credited(pd.concat(parts, ignore_index=True), "Lang (1995)")


def _choose(name: str, names: Iterable[str]) -> str:
    for known in names:
        if known.lower() == str(name).lower():
            return known
    raise ValueError(f"name must be one of {', '.join(names)}, not {name!r}.")


def _lines(path: Path) -> list[str]:
    return [line.decode("latin-1").strip() for line in path.read_bytes().splitlines()]


def _credited(table: pd.DataFrame, *credits: str) -> pd.DataFrame:
    table.attrs["citation"] = "; ".join(credits)
    return table
