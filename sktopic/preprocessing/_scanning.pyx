"""Quick looks at every text of a corpus, to find the few that need a slow one."""

import numpy as np

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint8_t, uint64_t

cdef enum:
    HASHED_CHARACTERS = 64
    TABLE_SIZE = 0x2600  # up to the box-drawing characters of code page 437


def text_hashes(list texts):
    """Return a hash of each text's length, start and end, which is the same in every process."""
    hashes = np.empty(len(texts), np.uint64)
    cdef:
        uint64_t[::1] out = hashes
        uint64_t state
        Py_ssize_t row, i, size
        str text
    for row in range(len(texts)):
        text = texts[row] if type(texts[row]) is str else str(texts[row])
        state = size = len(text)
        for i in range(min((size + 1) // 2, HASHED_CHARACTERS // 2)):
            state ^= <uint64_t><Py_UCS4>text[i] << 21 | <uint64_t><Py_UCS4>text[size - 1 - i]
            state *= 0x9E3779B97F4A7C15ULL
            state ^= state >> 32
        out[row] = state * 0x9E3779B97F4A7C15ULL
    return hashes


# For each character, a bit for each code page in which its byte would start, or go on with, a
# character of UTF-8.
cdef uint8_t[TABLE_SIZE] STARTS, CONTINUES
for bit, code_page in enumerate(
    ["latin-1", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "mac_roman", "cp437"]
):
    for byte in range(0x80, 0xF5):
        code = ord(bytes([byte]).decode(code_page, "ignore") or chr(byte))
        if code >= TABLE_SIZE:
            continue
        if byte < 0xC0:
            CONTINUES[code] |= 1 << bit
        elif byte >= 0xC2:
            STARTS[code] |= 1 << bit


# The steps of cleaning.
cpdef enum:
    UNGARBLING = 1
    REPAIRS = 2
    MARKUP = 4
    JOINING = 8
    ADDRESSES = 16
    SOCIAL = 32


# What each ASCII character may call for; `needs_of` then looks at its neighbours.
cdef uint8_t[128] CALLS_FOR
for marks, need in [
    ("\\`_(", REPAIRS), ("<&", MARKUP), ("-", JOINING), ("@.:", ADDRESSES), ("@[/:", SOCIAL)
]:
    for mark in marks:
        CALLS_FOR[ord(mark)] |= need


def needs_of(str text):
    """Return the steps of cleaning that may change a text, as the sum of their bits."""
    cdef:
        int kind = PyUnicode_KIND(text), needs = 0
        void* data = PyUnicode_DATA(text)
        Py_ssize_t i, size = len(text)
        unsigned int letter, before, after
    for i in range(size):
        letter = PyUnicode_READ(kind, data, i)
        if letter < 128 and not CALLS_FOR[letter]:
            continue
        before = PyUnicode_READ(kind, data, i - 1) if i else 0
        after = PyUnicode_READ(kind, data, i + 1) if i + 1 < size else 0
        if letter >= 128:
            if letter < TABLE_SIZE and after < TABLE_SIZE and STARTS[letter] & CONTINUES[after]:
                needs |= UNGARBLING
            elif (letter == 0xC2 or letter == 0xC3) and after == c" ":  # once a no-break space
                needs |= UNGARBLING
            elif letter == 0x200B or letter == 0xFFFD:
                needs |= REPAIRS
            elif letter == 0xAC or letter == 0xAD or letter == 0x2010:  # other hyphens
                needs |= JOINING
        elif letter == c"-":
            needs |= JOINING * (before >= c"A" and after <= c" ")
        elif letter == c".":
            needs |= ADDRESSES * (before | 32 == c"w" and after > c" ")  # www.
        elif letter == c":":
            needs |= ADDRESSES * (after == c"/") | SOCIAL * (c"a" <= after <= c"z")
        elif letter == c"_":
            needs |= REPAIRS * (after == c"x")  # _x000D_
        elif letter == c"(":
            needs |= REPAIRS * (after == c"c")  # (cid:12)
        else:
            needs |= CALLS_FOR[letter]
    return needs
