"""From the pieces of texts to word ids. Compiled, as most pieces of a lone text are new."""

import sys
from unicodedata import east_asian_width, is_normalized

cimport cython
from cpython cimport array
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

import array

from sktopic.preprocessing._sequences import GAP

cdef enum:
    LONGEST_PLAIN_WORD = 64  # longer ones take the general way
    LOWER_CASE_BIT = 32
    SLOT_BITS = 15
    FEWEST_PIECES_TO_CACHE = 2000  # or clearing the slots would outlast a lone text

# A recent piece of up to 24 bytes that is one word or a gap. To find it here, no object is made.
cdef struct Slot:
    uint64_t[3] key
    int32_t number


@cython.final
cdef class Lexicon:
    """Numbers the words that pass a `TextVectorizer`'s filters, and remembers each piece's.

    `only_lowers` says that a piece of plain letters needs nothing but to be lower-cased. The
    lexicons of a corpus's languages share their `findings`.
    """

    cdef:
        array.array sequence
        dict ids
        set removed_by
        dict packed  # each piece's ids, as the bytes of int32
        frozenset stop_words, spared
        Py_ssize_t min_length, max_length, n_pieces
        bint only_lowers
        Slot* slots

    def __init__(self, settings, stop_words, spared, only_lowers, findings):
        self.sequence, self.ids = findings.sequence, findings.ids
        self.removed_by, self.packed = findings.removed_by, {}
        self.stop_words, self.spared = frozenset(stop_words), frozenset(spared)
        self.only_lowers = only_lowers
        self.min_length = min(settings.min_length, sys.maxsize)
        self.max_length = min(settings.max_length or sys.maxsize, sys.maxsize)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    def add_pieces(self, pieces, words_of):
        """Add the pieces' ids to the sequence. `words_of` gives a piece's words; None is a gap."""
        for piece in pieces:
            self.add(piece, words_of)

    def add_text(self, str text, bytes table, words_of):
        """Cut a text at the ASCII bytes that `table` changes, and add the pieces.

        A byte that becomes a full stop is a piece itself.
        """
        if len(table) != 256:
            raise ValueError("The table must have an entry for each byte.")
        cdef:
            bytes encoded = text.encode("utf-8", "replace")
            const uint8_t* raw = encoded
            const uint8_t* becomes = table
            Py_ssize_t end, start = 0, size = len(encoded)
        for end in range(size + 1):
            if end < size and becomes[raw[end]] != c" " and becomes[raw[end]] != c".":
                continue
            if end > start:
                self.add_bytes(<const char*>raw + start, end - start, words_of)
            if end < size and becomes[raw[end]] == c".":
                self.add_bytes(".", 1, words_of)
            start = end + 1

    cdef int add_bytes(self, const char* piece, Py_ssize_t size, words_of) except -1:
        cdef:
            uint64_t[3] key = [0, 0, 0]
            uint64_t mixed
            Slot* slot
        self.n_pieces += 1
        if self.n_pieces == FEWEST_PIECES_TO_CACHE:
            self.slots = <Slot*>PyMem_Calloc(1 << SLOT_BITS, sizeof(Slot))
        if self.slots == NULL or size > <Py_ssize_t>sizeof(key):
            self.add(piece[:size], words_of)
            return 0
        memcpy(key, piece, size)  # no piece holds a zero byte
        mixed = key[0] * 0x9E3779B97F4A7C15ULL + key[1] * 0xC2B2AE3D27D4EB4FULL + key[2]
        slot = &self.slots[(mixed ^ mixed >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - SLOT_BITS)]
        if slot.key[0] == key[0] and slot.key[1] == key[1] and slot.key[2] == key[2]:
            array.extend_buffer(self.sequence, <char*>&slot.number, 1)
        elif self.add(piece[:size], words_of) == 1:
            slot.key = key
            slot.number = self.sequence.data.as_ints[len(self.sequence) - 1]
        return 0

    cdef Py_ssize_t add(self, piece, words_of) except -1:
        """Add a piece's ids, and return how many they are."""
        cdef int32_t number
        cdef bytes part = self.packed.get(piece)
        if part is None:
            if self.only_lowers and (word := lower_letters(piece)) is not None:
                number = self.id_of(self.sift(word, word in self.stop_words))
                part = (<char*>&number)[:sizeof(number)]
            else:
                part = array.array("i", [self.id_of(word) for word in words_of(piece)]).tobytes()
            self.packed[piece] = part
        if part:
            array.extend_buffer(self.sequence, part, len(part) // sizeof(number))
        return len(part) // sizeof(number)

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
    """Return a piece of plain letters as a string in lower case, and None for any other."""
    cdef char[LONGEST_PLAIN_WORD] letters
    cdef Py_ssize_t i
    if type(piece) is not bytes or not 0 < len(<bytes>piece) <= LONGEST_PLAIN_WORD:
        return None
    for i in range(len(<bytes>piece)):
        letters[i] = (<const char*>piece)[i] | LOWER_CASE_BIT
        if not c"a" <= letters[i] <= c"z":
            return lower_any_script(piece) if <unsigned char>letters[i] > 127 else None
    return letters[:len(<bytes>piece)].decode("ascii")


cdef lower_any_script(bytes piece):
    cdef str word = piece.decode("utf-8", "replace")
    if not (word.isalpha() and is_normalized("NFKC", word)) or "ـ" in word or "ʼ" in word:
        return None
    cdef str folded = word.casefold()
    return folded if len(folded) == len(word) and not folded.endswith("σ") else None


cpdef Py_ssize_t width(word) except -1:
    """Count letters; a Chinese, Japanese or Korean character says as much as two."""
    if word.isascii():
        return len(word)
    return len(word) + [east_asian_width(letter) for letter in word].count("W")
