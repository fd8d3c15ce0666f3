"""From the pieces of texts to word ids. Compiled, as most pieces of a lone text are new."""

import sys
from array import array
from unicodedata import east_asian_width

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t

from sktopic.preprocessing._sequences import GAP

cdef enum:
    LONGEST_PLAIN_WORD = 64  # longer ones take the general way
    LOWER_CASE_BIT = 32


@cython.final
cdef class Lexicon:
    """Numbers the words that pass a `TextVectorizer`'s filters, and remembers each piece's.

    `only_lowers` says that a piece of ASCII letters needs nothing but to be lower-cased.
    """

    cdef readonly dict ids
    cdef readonly set removed_by
    cdef:
        dict packed  # each piece's ids, as the bytes of int32
        frozenset stop_words, spared
        Py_ssize_t min_length, max_length
        bint only_lowers

    def __init__(self, settings, stop_words, spared, only_lowers):
        self.ids, self.removed_by, self.packed = {}, set(), {}
        self.stop_words, self.spared = frozenset(stop_words), frozenset(spared)
        self.only_lowers = only_lowers
        self.min_length = min(settings.min_length, sys.maxsize)
        self.max_length = min(settings.max_length or sys.maxsize, sys.maxsize)

    def pack(self, pieces, words_of):
        """Return the pieces' ids as bytes. `words_of` gives a piece's words, with None for gaps."""
        cdef list parts = []
        cdef int32_t number
        for piece in pieces:
            if (part := self.packed.get(piece)) is None:
                if self.only_lowers and (word := lower_letters(piece)) is not None:
                    number = self.id_of(self.sift(word, word in self.stop_words))
                    part = PyBytes_FromStringAndSize(<char*>&number, sizeof(number))
                else:
                    part = array("i", [self.id_of(word) for word in words_of(piece)]).tobytes()
                self.packed[piece] = part
            parts.append(part)
        return b"".join(parts)

    cpdef sift(self, word, bint is_stop_word):
        """Return the word, or None if it is left out."""
        if word in self.spared:
            return word
        if len(word) < self.min_length and width(word) < self.min_length:
            self.removed_by.add("min_length")
        elif is_stop_word:
            self.removed_by.add("stop_words")
        elif len(word) > self.max_length:
            self.removed_by.add("max_length")
        else:
            return word
        return None

    cdef id_of(self, word):
        return GAP if word is None else self.ids.setdefault(word, len(self.ids))


cdef lower_letters(piece):
    """Return a piece of ASCII letters as a string in lower case, and None for any other."""
    cdef char[LONGEST_PLAIN_WORD] letters
    cdef Py_ssize_t i
    if type(piece) is not bytes or not 0 < len(<bytes>piece) <= LONGEST_PLAIN_WORD:
        return None
    for i in range(len(<bytes>piece)):
        letters[i] = (<const char*>piece)[i] | LOWER_CASE_BIT
        if not c"a" <= letters[i] <= c"z":
            return None
    return letters[:len(<bytes>piece)].decode("ascii")


cpdef Py_ssize_t width(word) except -1:
    """Count letters; a Chinese, Japanese or Korean character says as much as two."""
    if word.isascii():
        return len(word)
    return len(word) + [east_asian_width(letter) for letter in word].count("W")
