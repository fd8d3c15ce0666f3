"""Classifying a cell's value, regardless of its column's name."""

import re
from datetime import date, time, timedelta
from typing import Literal

from sktopic._data.dates import read_date

Kind = Literal["blank", "missing", "number", "date", "address", "code", "words"]
CHARACTERS_TO_LOOK_AT = 300

# Excel's errors in English, German, French, Spanish, Italian, Portuguese, Dutch, the Nordic
# languages, Polish, Czech, Hungarian, Turkish and Russian. A pattern would catch hashtags too.
_ERRORS = """
    #N/A #DIV/0! #REF! #VALUE! #NAME? #NUM! #NULL! #SPILL! #CALC! #FIELD! #BLOCKED! #CONNECT!
    #BUSY! #UNKNOWN! #PYTHON! #GETTING_DATA #ERROR! #NV #BEZUG! #WERT! #ZAHL! #ÜBERLAUF! #KALK!
    #VALEUR! #NOM? #NOMBRE! #NUL! #EPARS! #PROPAGATION! #N/D #¡DIV/0! #¡REF! #¡VALOR! #¿NOMBRE?
    #¡NUM! #¡NULO! #¡DESBORDAMIENTO! #RIF! #VALORE! #NOME? #NULLO! #VALOR! #NÚM! #NULO! #N/B
    #DEEL/0! #DELING.DOOR.0! #VERW! #WAARDE! #NAAM? #GETAL! #LEEG! #SAKNAS! #DIVISION/0! #REFERENS!
    #VÄRDEFEL! #NAMN? #OGILTIGT! #SKÄRNING! #I/T #REFERENCE! #VÆRDI! #NAVN? #VERDI! #PUUTTUU!
    #JAKO/0! #VIITTAUS! #ARVO! #NIMI? #LUKU! #TYHJÄ! #N/D! #DZIEL/0! #ADR! #ARG! #NAZWA? #LICZBA!
    #ZERO! #NENÍ_K_DISPOZICI #DĚLENÍ_NULOU! #ODKAZ! #HODNOTA! #NÁZEV? #ČÍSLO! #HIÁNYZIK
    #ZÉRÓOSZTÓ! #HIV! #ÉRTÉK! #NÉV? #SZÁM! #YOK #SAYI/0! #BAŞV! #DEĞER! #AD? #SAYI! #BOŞ! #Н/Д
    #ДЕЛ/0! #ССЫЛКА! #ЗНАЧ! #ИМЯ? #ЧИСЛО! #ПУСТО!"""
ERRORS = frozenset([*_ERRORS.split(), *(f"Err:{number}" for number in range(501, 541))])
_MISSING = re.compile(
    r"[-–—.?/ ]+|n[./]?a\.?|nan|null|none|no comments?\.?|[\[<(][^\W\d][\w ]{0,40}[\]>)]", re.I
)
_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[\d.,'’\s]*(?:e[-+]?\d+)? ?[%$€£)]?", re.I)
_ADDRESS = re.compile(
    r"(?:https?://|www\.|/)\S+|[^\s@]*@[\w.-]+|Mozilla/\d.*|\{\s*[\"'].*|\[\s*[\"'{\]].*", re.S
)
_CODE = re.compile(r"(?=\D*\d)(?:[!-~]+|[\d\s:()+/.-]+(?:[AP]M)?)")
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0eff\u1780-\u17ff]{1,5}|[^\W\d]\S*")


def kind_of(cell: object) -> Kind:
    """Classify a cell. An address is any text for machines: a URL, an e-mail address, JSON."""
    if not isinstance(cell, str):
        is_date = isinstance(cell, date | time | timedelta)
        return "blank" if cell is None else "date" if is_date else "number"
    if not (text := cell.strip()[:CHARACTERS_TO_LOOK_AT]):
        return "blank"
    if text in ERRORS or _MISSING.fullmatch(text):
        return "missing"
    if _NUMBER.fullmatch(text):
        return "number"
    if re.search(r"\d", text) and read_date(text):
        return "date"
    if _ADDRESS.fullmatch(text):
        return "address"
    return "code" if _CODE.fullmatch(text) else "words"
