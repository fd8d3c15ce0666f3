"""Small random changes to bytes, JSON, arrays and archives, which keep most of a file valid."""

import copy
import io
import json
import re
import zipfile

import numpy as np

NUMBERS = [0, 1, -1, 2, 3, 255, 2**16, 10**6, 2**31, 2**53, 2**63, 2**64, -(2**63), 10**400]
NUMBERS += [0.0, 0.5, -0.5, 1e-320, 1e-40, 1e40, 1e308, float("nan"), float("inf")]
ODD_VALUES = [None, True, False, "", "x", "é\ud800", [], [[]], [None], {}, {"x": None}, *NUMBERS]
PIECES = [bytes([byte]) for byte in b"\0\n\r\t \"',;|:#[]{}=-.\\<>&\x80\xff"]
PIECES += [b"\r\n", b'""', b"\xef\xbb\xbf", b"\xff\xfe", b"\xe2\x80\xa8", b"\\ud800", b"sep=\n"]
PIECES += ["²٣".encode(), b"text", b"id", b"links", b"null", b"NaN", b"1e999", b"9" * 5000]
DTYPES = ["f2", "f4", "f8", ">f8", "i1", "i4", "i8", "u2", "u8", "?", "U3", "S3", "c8", "M8[s]"]


def some(rng):
    """Return a range of one to three: with more changes, little would get past the first check."""
    return range(rng.choice([1, 1, 1, 2, 3]))


def mutate_bytes(rng, data):
    data = bytearray(data)
    for _ in some(rng):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 1, 1, 2, 4, 8, 50])
        match rng.randrange(8):
            case 0:
                data[start:end] = rng.randbytes(end - start)
            case 1:
                data[start:end] = rng.choice(PIECES)
            case 2:
                del data[start : rng.choice([end, end, None])]
            case 3:
                piece = data[start:end] or rng.choice(PIECES)[:9]
                data[start:start] = piece * 10 ** rng.randint(1, 4)
            case 4:  # a size or an offset in a binary format
                size = rng.choice([0, 1, 2**31 - 1, 2**32 - 1])
                data[start : start + 4] = size.to_bytes(4, "little")
            case 5 if numbers := list(re.finditer(rb"\d+", bytes(data))):
                data[slice(*rng.choice(numbers).span())] = str(rng.choice(NUMBERS)).encode()
            case 6 if words := list(re.finditer(rb"\w+", bytes(data))):
                data[slice(*rng.choice(words).span())] = rng.choice([b"", rng.choice(words)[0]])
            case _:
                lines = data.splitlines(keepends=True) or [b""]
                lines[rng.randrange(len(lines))] = rng.choice(lines) * rng.randrange(3)
                data = bytearray().join(lines)
    return bytes(data)


def mutate_tree(rng, tree):
    """Return JSON's or TOML's values with some replaced, dropped, repeated or renamed."""
    root = [copy.deepcopy(tree)]
    for _ in some(rng):
        places = list(_places(root))
        (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
        value = holder[key]
        match rng.randrange(7):
            case 0 if holder is not root:
                del holder[key]
            case 1:
                holder[key] = copy.deepcopy(other[other_key])
            case 2 if isinstance(holder, dict):
                holder[str(other_key)] = holder.pop(key)
            case 3 if isinstance(value, list):
                holder[key] = copy.deepcopy(
                    rng.choice([value * 2, value[::-1], value[:1], [value]])
                )
            case 3 | 4 | 5 if isinstance(value, int | float):
                holder[key] = rng.choice([*NUMBERS, value + 1, value - 1, -value, not value])
            case 3 | 4 | 5:  # something of the same kind gets furthest
                alike = [h[k] for h, k in places if _kind(h[k]) == _kind(value)]
                holder[key] = copy.deepcopy(rng.choice(alike))
            case _:
                holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return root[0]


def _kind(value):
    return type(value), value.get("type") if isinstance(value, dict) else None


def _places(node):
    """Yield each holder and key, but of a long list only the ends."""
    if isinstance(node, dict | list):
        keys = node if isinstance(node, dict) else sorted({0, 1, 2, len(node) - 1})
        for key in keys:
            if isinstance(node, dict) or 0 <= key < len(node):
                yield node, key
                yield from _places(node[key])


def mutate_json(rng, data):
    if rng.random() < 0.1:
        return mutate_bytes(rng, data)
    return json.dumps(mutate_tree(rng, json.loads(data))).encode()


def mutate_json_lines(rng, data):
    if rng.random() < 0.2:
        return mutate_bytes(rng, data)
    lines = data.splitlines()
    place = rng.choice([0, rng.randrange(len(lines))])
    lines[place] = mutate_json(rng, lines[place])
    return b"\n".join([*lines, b""])


def mutate_npy(rng, data):
    array = np.load(io.BytesIO(data))
    if array.dtype.kind == "S":  # a checkpoint's header
        return as_npy(np.bytes_(mutate_json(rng, array.item())))
    axis = rng.randrange(array.ndim or 1)
    with np.errstate(all="ignore"):
        match rng.randrange(7):
            case 0:
                return mutate_bytes(rng, data[:128]) + data[128:]
            case 1:
                array = array.astype(rng.choice(DTYPES) if array.dtype.kind != "U" else "S3")
            case 2 if array.ndim:
                length = rng.choice([0, 1, array.shape[axis] // 2, array.shape[axis] + 1])
                array = np.resize(array, (*array.shape[:axis], length, *array.shape[axis + 1 :]))
            case 3:
                array = rng.choice(
                    [array.T, array.ravel(), array[None], np.array(array, order="F")]
                )
            case _ if array.size:
                number = np.array(rng.choice([n for n in NUMBERS if n not in (2**64, 10**400)]))
                where = rng.choice([slice(None), rng.randrange(array.size)])
                array.flat[where] = number.astype(array.dtype)
    return as_npy(array)


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def unzip(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def as_zip(members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


def mutate_members(rng, members, favourite):
    """Return an archive's members with one changed, as often as not the `favourite`."""
    members, name = dict(members), rng.choice([favourite, rng.choice(list(members))])
    if rng.random() < 0.02:
        del members[name]
    else:
        by_suffix = {"json": mutate_json, "npy": mutate_npy, "xml": mutate_xml}
        members[name] = by_suffix.get(name.rpartition(".")[2], mutate_bytes)(rng, members[name])
    return members


def mutate_xml(rng, data):
    """Change the attributes' values and the texts, so that the XML stays well formed."""
    spots = list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+', data))
    if not spots or rng.random() < 0.3:
        return mutate_bytes(rng, data)
    odd = rng.choice([*NUMBERS, "", "x", "XFD1048576", "A0", "b", "d", "e", "s", "str"])
    start, end = rng.choice(spots).span()
    return data[:start] + rng.choice([str(odd).encode(), rng.choice(spots)[0]]) + data[end:]
