"""Telling column headings from answers by their wording, in the most common languages."""

import re
from typing import Literal

from sktopic._files.cells import CHARACTERS_TO_LOOK_AT, WORD

Style = Literal["heading", "request", "prompt", "topic", "label", "question", "phrase", "statement"]
SURE_STYLES = "heading", "request", "prompt"


def _any_of(words: str) -> str:
    return "(?:" + "|".join(words.split()) + ")"


# Common names for a column of documents. These are stems, which may end a compound or be inflected.
_DOCUMENT = _any_of("""
    abstract answer article body comment content description doc document feedback message
    narrative post response review sentence text transcript tweet verbatim
    antwort beitrag beschreibung inhalt kommentar nachricht rezension rückmeldung
    avis commentaire contenu réponse résumé
    comentario contenido descripción mensaje reseña respuesta resumen
    comentário conteúdo descrição mensagem resposta resumo
    descrizione messaggio recension rispost testo
    antwoord bericht beschrijving inhoud opmerking tekst omschrijving
    komentarz komentář kommentti odpověď odpowiedź opis palaute svar treść
    cevap metin yanıt yorum răspuns comentariu válasz szöveg
    аннотаци комментари описани ответ отзыв содержани сообщени текст відгук відповід коментар
    κείμενο σχόλι απάντηση""")
# Other words that head free text, or that a question asks for.
_FREE_TEXT = _any_of("""
    caption complaint concern dislike essay excerpt experience explanation headline idea improve
    improvement input issue likes lyric note observation opinion paragraph passage phrase plot
    problem prompt pros cons query question quote reason recommendation remark reply replies
    request snippet speech statement story subject suggestion summary synopsis testimonial thought
    ticket title utterance
    anliegen anmerkung begründung bemerkung betreff bewertung frage grund gründe meinung titel
    verbesserung vorschlag vorschläge zusammenfassung
    amélioration raison remarque sujet titre
    asunto mejora motivo observacion opinión pregunta sugerencia título
    avaliação observaç opinião pergunta sugest domanda osservazion suggeriment titolo
    mening reactie toelichting vraag názor opinia uwagi görüş başlık pytanie
    вопрос заголовок замечани мнени обращени пожелани предложени""")
_OTHER_COLUMN = _any_of("""
    id name date time timestamp year label category class type author user email age gender score
    rating data dataset sentiment topic source url department country datum kategorie nom nombre
    nome fecha autor auteur дата имя автор""")
_QUALIFIER = _any_of("""
    a additional and any clean cleaned client consumer customer employee ended final free full
    further general guest main of open or original other overall patient raw student survey the
    your ihre offene sonstige weitere votre vos ouverte libre client du de des su sus tu abierta
    del cliente sua aperta aberta do open uw ваш ваше ваши клиента""")
_UNSPACED = (
    "文本|内容|內容|评论|評論|正文|摘要|回答|意见|意見|反馈|建议|评价|标题|本文|感想|記述|コメント"
    "|テキスト|レビュー|내용|댓글|의견|텍스트|리뷰|답변|النص|تعليق|טקסט"
)
_ENDING = "(?:s|es|e|en|n|er|ar|lar|ler|o|os|i|a|ão|ões|[аеийыья]{1,2}|α|ο)?"
DOCUMENT_WORD = re.compile(
    rf"(?:\w*(?=\w{{6}}|text))?{_DOCUMENT}{_ENDING}|\w{{0,3}}(?:{_UNSPACED})"
)
TEXT_WORD = re.compile(rf"{DOCUMENT_WORD.pattern}|(?:\w*(?=\w{{7}}))?{_FREE_TEXT}{_ENDING}")
_HEADING_WORD = re.compile(rf"{TEXT_WORD.pattern}|{_OTHER_COLUMN}")
_FILLER = re.compile(rf"{_QUALIFIER}|q?\d+")

_WRITER = re.compile(
    r"\b"
    + _any_of("i im my me ich mein\\w* mir mich je j mon ma mes yo mi mis eu meu ik mijn я мне мой")
    + r"\b|我(?!们)|私"
)
_JUDGEMENT = re.compile(
    r"\b"
    + _any_of("""
        no not nothing none nope never too very more less yes ok okay fine good great bad poor
        slow fast quick late nice love loved awful terrible horrible excellent amazing awesome
        perfect best worst better expensive cheap rude friendly helpful useless wrong thanks thank
        is are were nicht nichts keine? sehr gut schlecht teuer super ist war rien pas trop très
        bon cher est nada muy bien bueno malo caro muito bom molto troppo niente niet geen goed
        нет не очень хорошо плохо дорого отлично""")
    + r"\b|(?<=\w )was\b|[很太不没]"
)
_READER = re.compile(
    r"\b"
    + _any_of("""
        you your we our us sie ihr\\w* ihnen du dein\\w* wir uns\\w* vous votre vos nous usted su
        sus le te tu nuestr\\w+ podemos podríamos você seu sua ti lei uw jouw вы вам вас ваш\\w*
        мы нам""")
    + r"\b|[您你]|あなた"
)
_ASKS_BACK = re.compile(r"^(?:can|could|will) you|n['’]t\b|^why (?:are|do) you")
_ORDER = re.compile(r"(?:please )?explain (?!why|briefly|below|here|further|in )\w")
_REQUEST = re.compile(
    r"\b(?:tell us|let us know|own words|^anything else)\b"
    r"|请(?:您|描述|说明|填写)|(?:書き|記入|聞かせ)ください"
    r"|(?:^|please |bitte |veuillez |merci de |favor,? |пожалуйста,? )"
    + _any_of("""
        describe explain specify elaborate beschreiben erläutern begründen teilen décri(?:re|vez)
        précise[rz] explique[rz]? dites-nous describa cuéntenos descreva descriv[ai] beschrijf
        опишите расскажите укажите""")
    + r"\b"
)


def words_of(heading: str) -> list[str]:
    """Split a heading such as "reviewText" or "user_id" into words in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading[:CHARACTERS_TO_LOOK_AT])
    return [word[-40:] for word in re.findall(r"[^\W_]+", spaced.lower())]


def style_of(cell: str) -> Style:
    """Classify a cell's wording, on a scale from surely a heading to surely a document."""
    text = " ".join(cell[:CHARACTERS_TO_LOOK_AT].lower().split())
    n_words = len(WORD.findall(text))
    if n_words > 40 or len(cell) > CHARACTERS_TO_LOOK_AT or _WRITER.search(text):
        return "statement"
    words = words_of(cell)
    is_question = "?" in text or "？" in text
    is_sentence = text.endswith((*".!。！…",))
    has_text_word = (n_words <= 8 or is_question or "please" in words) and any(
        map(TEXT_WORD.fullmatch, words)
    )
    telling = [word for word in words if not _FILLER.fullmatch(word)]
    if telling and not is_sentence and all(map(_HEADING_WORD.fullmatch, telling)):
        return "heading"
    is_polite = has_text_word and "please" in words and _READER.search(text)
    # A customer too may write "Explain the fee", but a form says "Explain why".
    is_order = _ORDER.match(text) and not has_text_word and not _READER.search(text)
    is_request = _REQUEST.search(text) and not is_order and not _ASKS_BACK.search(text)
    if is_polite or is_request or re.match(r"q\d+\w*[.:) ]|reasons? for ", text):
        return "request"
    asks_reader = _READER.search(text) and not _ASKS_BACK.search(text)
    asks_for_text = has_text_word and (n_words <= 4 or re.match(r"wh|any|is there", text))
    is_form = n_words <= 25 and len(re.findall(r"[.!?] ", text)) <= 1
    if is_form and (text.endswith((":", "：")) or (is_question and (asks_for_text or asks_reader))):
        return "prompt"
    if is_question:
        return "question" if n_words <= 12 else "statement"
    if is_sentence or n_words > 12 or _JUDGEMENT.search(text) or re.match(r"\d+ ", text):
        return "statement"
    if has_text_word or n_words <= 3:
        return "topic" if has_text_word else "label"
    return "statement" if cell[0].islower() else "phrase"
