"""Takes out of a draft's texts whatever is not the question: its key above all."""

import html
import re

from keju.banks import kinds
from keju.banks.cells import without_own_labels
from keju.banks.draft import PICTURE, Draft
from keju.banks.keys import choice_key, verdict_key
from keju.banks.lines import EXPLANATION_MARK, KEY_MARK, option_label
from keju.banks.options import LABELS, split_options
from keju.core.matching import letters_only

EMPTY_BRACKETS = "（ ）"
BLANK = re.compile(r"[(（【\[][\s_]*[)）】\]]|_{2,}|＿+")
# Most stems match nothing here, and so skip every other pattern.
NEEDS_TIDYING = re.compile(
    r"^[\d║┆第<\u200b\ufeff]|[(（【\[]\s*[^\s)）]|[√×✓✔✗✘✅❌\t]|答|解析|Answer|__|<[a-z]"
    r"|\s[A-HTF对错]$|[。？?)）]\s*(?:[A-H]+|对|错|正确|错误)$"
)
_LETTERS = "[A-La-lＡ-Ｌ]"
_KEY_LETTERS = rf"{_LETTERS}(?:[\s,，、]{{0,2}}{_LETTERS}){{0,11}}"
_IN_BRACKETS = re.compile(
    rf"[(（【\[]\s*({_KEY_LETTERS})\s*[)）】\]]|(?<!_)_+\s*({_KEY_LETTERS})\s*_+"
)
_LETTER_AND_TEXT = re.compile(r"[(（]\s*([A-H])[.．、]\s*([^()（）]{1,60})[)）]")
_VERDICT = "[√×✓✔✗✘✅❌╳]\ufe0f?"
_VERDICT_WORD = f"{_VERDICT}|正确|错误|不正确|[对错對錯TFYNXxＸ]"
_VERDICT_IN_STEM = re.compile(
    rf"[(（【\[]\s*({_VERDICT_WORD})\s*[)）】\]][。.\s]*$|^[(（]\s*({_VERDICT_WORD})\s*[)）]"
    rf"|({_VERDICT})$|(?<=[。)）\t\n])\s*(正确|错误|[对错TFXx])$"
)
_LETTERS_AFTER_STEM = re.compile(r"(?:(?<=[。？?)）])\s*|\t)([A-H]{1,8})$")
_AFTER_LAST_OPTION = re.compile(r"[\"”]?\t[\t ]*([A-H]{1,8})$")
_BRACKETS_AFTER_LAST_OPTION = re.compile(r"(?<![A-Za-z])[(（]\s*([A-H]{1,8})\s*[)）]$")
_TICK = re.compile(
    r"\s*(?:[(（【\[](?:正确答案|答案|正确|√|✓)[)）】\]]|[√✓✔✅]|\t\*)$|^\[[xX]\]\s*"
)
_COLOUR_TAG = re.compile(r"<(font|span|mark)\b([^<>]{0,200})>([^<>]*)</\1>", re.I)
_TAG_IN_BRACKETS = re.compile(r"[(（【\[]\s*([^()（）【】\[\]]{2,16}?)\s*[)）】\]]")
_SCORE = re.compile(r"(?:本题|分值[:：]?)?\s*(\d+(?:\.\d+)?)\s*分")
_NUMBER = re.compile(r"第\s*(\d{1,6})\s*题[.．、:：]?\s*|(\d{1,6})\s*[.．、]\s*")
_PARAGRAPHS = re.compile(r"<(p|div)\b[^<>]*>.*</\1>", re.S)
_IMAGE = re.compile(r"<img\b[^<>]*\bsrc=[^<>]*>|!\[[^\]\n]*\]\([^)\n]+\)|=?_?\w*\.?DISPIMG\(.*\)")
_FILLED_BLANK = re.compile(r"[(（]\s*([^()（）\s][^()（）]{0,40}?)\s*[)）]|__+([^_\n]{1,40}?)__+")


def _key_brackets(stem: str) -> list[re.Match[str]]:
    """The brackets that hold a key, and not a unit as in dB(A) or 电流（A）为（ ）."""
    found = []
    for match in _IN_BRACKETS.finditer(stem):
        letters = match[1] or match[2]
        padded = len(match[0]) > len(letters) + 2
        before = stem[match.start() - 1 : match.start()]
        if not choice_key(letters) or (not padded and before.isascii() and before.isalpha()):
            continue
        at_an_end = not match.start() or not stem[match.end() :].strip("。.？? ")
        if padded or at_an_end or (letters.isupper() and not BLANK.search(stem)):
            found.append(match)
    return found


def _blanked(stem: str, matches: list[re.Match[str]]) -> str:
    for match in reversed(matches):
        stem = stem[: match.start()] + EMPTY_BRACKETS + stem[match.end() :]
    return stem


def _letters_of(matches: list[re.Match[str]]) -> str:
    return "".join(sorted({c for m in matches for c in choice_key(m[1] or m[2]) or ""}))


def blank_out_key(stem: str, key: str) -> str:
    """The stem without a known key in its brackets."""
    if key in ("true", "false"):
        match = _VERDICT_IN_STEM.search(stem)
        leaks = match and verdict_key(match[match.lastindex or 0]) == key
        return _without_verdict(stem, match) if match and leaks else stem
    if not _IN_BRACKETS.search(stem):
        return stem
    matches = _key_brackets(stem)
    if _letters_of(matches) != key:
        # Not where the brackets label the parts of a sentence: (A) … (B) ….
        matches = [m for m in matches if _letters_of([m]) == key and len(matches) < 3]
    return _blanked(stem, matches)


def _offer_key(draft: Draft, key: str) -> None:
    """Record a key that was found in the text. Two that differ make the question defective."""
    if not draft.key:
        draft.key = key
        return
    for read in (verdict_key, choice_key):
        if read(key) and read(draft.key) and read(key) != read(draft.key):
            draft.fault = draft.fault or f"it has two different keys, {draft.key} and {key}"


def _cut_marked_key(draft: Draft, text: str) -> str:
    """The text before a 答案： or 解析： that is glued to it."""
    if match := EXPLANATION_MARK.search(text):
        draft.explanation = draft.explanation or text[match.end() :].strip()
        text = text[: match.start()].rstrip()
    if (match := KEY_MARK.search(text)) and match.start():
        key, rest = text[match.end() :].strip(), ""
        if text[match.start() - 1] in "(（[【":
            key, *tail = re.split(r"[)）\]】]", key, maxsplit=1)
            rest = "".join(tail)
        is_spelled = choice_key(key) or verdict_key(key) or re.match(r"[A-H]+(?![A-Za-z])", key)
        if is_spelled or (key and not draft.options and draft.key in ("", key)):
            _offer_key(draft, key)
            return text[: match.start()].rstrip("(（[【 \t\n") + rest
    return text


def _take_key_from_stem(draft: Draft) -> None:
    stem = draft.stem
    matches = [m for m in _key_brackets(stem) if set(_letters_of([m])) <= set(LABELS[:12])]
    known = choice_key(draft.key)
    if known and (blanked := blank_out_key(stem, known)) != stem:
        draft.stem = blanked
    elif matches:
        padded = [m for m in matches if len(m[0]) > len(m[1] or m[2]) + 2]
        last = [m for m in matches if not stem[m.end() :].strip("。.？? ")]
        matches = padded or (last if draft.key else matches if len(matches) < 3 else last)
        if matches and (padded or not draft.key or (not BLANK.search(stem) and len(last) == 1)):
            _offer_key(draft, _letters_of(matches))
            draft.stem = _blanked(stem, matches)
    elif match := _LETTER_AND_TEXT.search(stem):
        if letters_only(draft.options.get(match[1], match[2])) == letters_only(match[2]):
            _offer_key(draft, match[1])
            draft.stem = _blanked(stem, [match])
    elif (match := _LETTERS_AFTER_STEM.search(stem)) and known in (None, match[1]):
        _offer_key(draft, match[1])
        draft.stem = stem[: match.start()].rstrip()
    if draft.stem != stem:
        _cut_working_notes(draft)


def _cut_working_notes(draft: Draft) -> None:
    """A calculation after the key's brackets gives the key away too."""
    asked, brackets, rest = draft.stem.rpartition(EMPTY_BRACKETS)
    if brackets and re.match(r"[。.]?\s+\S[^=]*=[^?？]*[^。？?：:]$", rest):
        draft.stem, draft.explanation = asked + brackets, draft.explanation or rest.strip("。. ")


def _without_verdict(stem: str, match: re.Match[str]) -> str:
    return (stem[: match.start()] + stem[match.end() :]).strip()


def _take_verdict_from_stem(draft: Draft) -> None:
    match = _VERDICT_IN_STEM.search(draft.stem)
    if not match:
        return
    verdict = match[match.lastindex or 0]
    # 牛顿（N） ends in a unit.
    tight = verdict in "TFYNXx" and not re.search(r"[。\s]", draft.stem[match.start() - 1 :][:3])
    if tight and draft.key and verdict_key(verdict) != verdict_key(draft.key):
        return
    if not draft.key or verdict_key(draft.key) or draft.key in ("A", "B", "0", "1", "2"):
        _offer_key(draft, verdict)
        draft.stem = _without_verdict(draft.stem, match)


def _take_key_from_options(draft: Draft) -> None:
    options = draft.options
    last = next(reversed(options))
    text = _cut_marked_key(draft, options[last])
    match = _AFTER_LAST_OPTION.search(text)
    if not match and not any(_IN_BRACKETS.search(options[k]) for k in options if k != last):
        match = _BRACKETS_AFTER_LAST_OPTION.search(text)
        match = match if match and choice_key(draft.key) in (None, match[1]) else None
    if match and match.start():
        _offer_key(draft, match[1])
        text = text[: match.start()].rstrip()
    options[last] = text
    marked = {}
    for label, text in options.items():
        bare = _TICK.sub("", _COLOUR_TAG.sub(lambda m: m[3] if _colours(m) else m[0], text))
        if bare != text and bare.strip():
            marked[label] = bare.strip()
    # Where every option holds a tag, the question may be about tags.
    if marked and not (len(marked) == len(options) and len(choice_key(draft.key) or "") == 1):
        options.update(marked)
        _offer_key(draft, "".join(marked))


def _colours(tag: re.Match[str]) -> bool:
    return tag[1].lower() == "mark" or "color" in tag[2].lower()


def _take_tags(draft: Draft) -> None:
    """Take the type and the score out of brackets such as 【多选题】 and (2分)."""

    def take(match: re.Match[str]) -> str:
        words = re.split("[,，]", match[1])
        scores = [score[1] for word in words if (score := _SCORE.fullmatch(word.strip()))]
        types = [kinds.type_named(word) for word in words if re.search("[选题断空答]", word)]
        types = [name for name in types if name]
        before, after = match.string[: match.start()], match.string[match.end() :]
        at_an_end = not BLANK.sub("", _TAG_IN_BRACKETS.sub("", before)).strip() or not re.search(
            r"\w", _TAG_IN_BRACKETS.sub("", after)
        )
        if len(scores) + len(types) < len(words) or not (at_an_end or "选" in match[1]):
            return match[0]
        draft.points = draft.points or "".join(scores[:1])
        if types and types[0] != kinds.MIXED:
            draft.type = types[0]
        return match[0] if "项" in match[1] and "题" not in match[1] else ""

    if len(draft.stem) < 5000:
        draft.stem = _TAG_IN_BRACKETS.sub(take, draft.stem).strip()


def _from_html(text: str) -> str:
    text = re.sub(r"<br\s*/?>|</p>", "\n", _IMAGE.sub(PICTURE, text))
    text = re.sub(r"<su([pb])>([^<>]*)</su\1>", lambda m: f"{'_^'[m[1] == 'p']}{{{m[2]}}}", text)
    return html.unescape(re.sub(r"</?(?:p|div|span|strong|em|[biu])\b[^<>]*>", "", text)).strip()


def _options_in_stem(draft: Draft) -> None:
    if draft.type in (kinds.TRUEFALSE, kinds.SHORT) and "\n" not in draft.stem:
        stem, options = split_options(draft.stem)
        if all(map(verdict_key, options.values())):
            draft.stem, draft.options = stem, options
        return
    if not draft.key or choice_key(draft.key) or draft.type not in (kinds.FILL_IN, kinds.SHORT):
        draft.stem, draft.options = split_options(draft.stem)
    if not draft.options and 2 <= draft.stem.count("&") <= 12 and "&&" not in draft.stem:
        stem, *texts = draft.stem.split("&")
        if draft.key.partition("&")[0] in texts or re.search(r"[)）。？?：:]\s*$", stem):
            draft.stem, draft.options = stem.strip(), dict(zip(LABELS, texts, strict=False))


def _take_filled_blanks(draft: Draft) -> None:
    """A fill-in question may keep its answers in place: 首都是（北京）."""
    matches = list(_FILLED_BLANK.finditer(draft.stem))
    matches = [match for match in matches if match[2]] or matches
    if draft.key or draft.blanks:
        known = draft.key + "".join(draft.blanks)
        matches = [match for match in matches if (match[1] or match[2]).strip() in known]
    if not matches or (matches[0][1] and BLANK.search(draft.stem)):
        return
    if not draft.key:
        draft.blanks = draft.blanks or tuple((m[1] or m[2]).strip() for m in matches)
    draft.stem = _blanked(draft.stem, matches)


def _check_labels(draft: Draft) -> None:
    """An option that holds the label of another shows that labels are doubled or missing."""
    for text in draft.options.values():
        for piece in re.split(r"[\n\t]", text)[1:]:
            if option_label(piece.strip(), strict=True):
                draft.fault = draft.fault or "its option labels are doubled or out of order"


def is_verdict_pair(options: dict[str, str]) -> bool:
    return len(options) == 2 and set(map(verdict_key, options.values())) == {"true", "false"}


_OPTIONS_NEED_TIDYING = re.compile(r"[\t\n<√✓✔✅]|答|解析|Answer|[A-H确xX]\s*[)）】\]]|!\[|DISPIMG")


class Tidier:
    """Tidies a file's drafts in order, since a stem's number is known by the one before it."""

    def __init__(self) -> None:
        self._number: int | None = None

    def _drop_number(self, draft: Draft) -> None:
        match = _NUMBER.match(draft.stem)
        number = int(match[1] or match[2]) if match else None
        if match and (rest := draft.stem[match.end() :]):
            in_turn = number == (self._number or 0) + 1 and bool(self._number or rest[:4].isdigit())
            # 1.5倍 and 1、2号机组 begin with a figure, not with the question's number.
            if match[1] or not rest[0].isdigit() or in_turn or match[0][-1].isspace():
                draft.stem = rest
            else:
                number = None
        self._number = number

    def tidy(self, draft: Draft) -> None:
        if untidy := NEEDS_TIDYING.search(draft.stem):
            if _PARAGRAPHS.fullmatch(draft.stem):
                draft.stem = _from_html(draft.stem)
                draft.options = {label: _from_html(text) for label, text in draft.options.items()}
            draft.stem = draft.stem.lstrip("║┆\u200b\ufeff \xa0")
            if not draft.numbered:
                self._drop_number(draft)
        if not draft.options:
            _options_in_stem(draft)
        if draft.options.get("A", "")[:1] in "AＡ(（[【":
            draft.options = without_own_labels(draft.options)
        if _OPTIONS_NEED_TIDYING.search("".join(draft.options.values())):
            _take_key_from_options(draft)
            _check_labels(draft)
            if all(map(_IMAGE.fullmatch, draft.options.values())) and "HTML" not in draft.stem:
                draft.stem += PICTURE
        if untidy or NEEDS_TIDYING.search(draft.stem) or "DISPIMG" in draft.stem:
            _tidy_stem(draft)


def _tidy_stem(draft: Draft) -> None:
    if "HTML" not in draft.stem.upper():
        draft.stem = _COLOUR_TAG.sub(r"\3", _IMAGE.sub(PICTURE, draft.stem))
    draft.stem = _cut_marked_key(draft, draft.stem)
    _take_tags(draft)
    if draft.type == kinds.FILL_IN and not draft.options:
        _take_filled_blanks(draft)
    elif draft.type != kinds.SHORT or draft.options:
        if not draft.options or is_verdict_pair(draft.options):
            _take_verdict_from_stem(draft)
        if draft.options or not draft.key:
            _take_key_from_stem(draft)
