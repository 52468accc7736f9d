"""Finds secrets in any text by their form, and leaves a mark in their place.

Each pattern starts only at the edge of a word or has a bounded length, so the time that it takes is
in proportion to the text.
"""

import re
import unicodedata
from itertools import pairwise

from .labels import (
    ADDRESS,
    BARE_CODE,
    BARE_KEY,
    BOOKING,
    CARD_CODE,
    COUNTED,
    OFFER,
    POSTCODE,
    REFERENCE,
    SECRET_PATH,
    SIGNING_IN,
    VAGUE,
    VERIFYING,
    is_notice,
    names_booking_code,
    names_secret,
    words_after_secret,
)
from .secret_pairs import SECRET, without_passwords

CARD = "(card number)"

# Most lines have nothing that could be a secret, and are passed over after these two searches.
_SUSPECT = re.compile(
    r"[\d:=\uff1a](?:(?<=\D)|[^\s|\]]{5}|(?<=[^\s|]{8})|(?<=[A-Za-z]{2}\d)|\d\d[\s.\u2010-\u2015-]+\d"
    r"|[A-Z\d]{0,3} [A-Z\d]{4}|(?<= is \d)|(?<=CV[CV] \d)|(?<=ode \d))"
    r"|[A-Z]{3}[A-Z-][A-Z]|[A-Za-z]\d|\d[A-Za-z]"
)
_SUSPECT_WORD = re.compile(r"[!-{]{10}")

_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_OTHER_SHAPE = re.compile(r"[^\D0-9]|[\uff0d\uff21-\uff3a\uff41-\uff5a]")

_GAP = r"[\s.\u2010-\u2015-]{0,3}"
# In a lookahead, so that digits before a number cannot hide it. A USPS number begins 92 to 95.
_CARD = re.compile(
    rf"(?<![0-9A-Za-z])(?<!\d\.)(?<!\b9[2-5]\d\d )"
    rf"(?=([2-6]\d{{3}}({_GAP})(?:\d{{4}}\2\d{{4}}\2\d{{4}}(?:\d{{3}})?"
    r"|\d{6}\2\d{4,5}))(?![0-9]))"
)
_ISSUER = re.compile(r"(?:4\d|5[0-8]|6\d|2[2-7]|35)\d{14,17}|3[47]\d{13}|3[0689]\d{12}")
_IBAN = re.compile(r"(?<![0-9A-Za-z])(?=([A-Za-z]{2}\d\d(?:[\s-]?[0-9A-Za-z]){11,30}))")
_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FO GL NL SD",
        19: "MK SI",
        20: "AT BA EE KZ LT LU MN XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ OM TL",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST",
        26: "IR IS TR",
        27: "FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HU LB PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU",
        31: "MT SC",
        32: "LC",
        33: "RU",
    }.items()
    for country in countries.split()
}

KEY_BEGINS = re.compile(r"-----\s?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?\s?-----")
_KEY = re.compile(KEY_BEGINS.pattern + r"(?:.*?-----\s?END [A-Z0-9 ]{0,50}-----|.*)", re.DOTALL)
_PASSWORD_IN_URL = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)")
_CREDENTIALS = re.compile(
    r"""((authorization["']?[:=| ]+["']?)?\b(?:basic|bearer) )([\w+/.~-]{4,}={0,2})""",
    re.IGNORECASE,
)
_PATH = re.compile(r"/[\w.~%=+:/-]{12,}", re.ASCII)
_PARAMETER = re.compile(r"([?&#;](?:code|key|sig|signature|sid|jsessionid)=)[\w.~%+/=-]{16,}")
# As a settings file or JSON has it. Only there is a value of letters alone known for a password.
_SETTING = re.compile(
    r"""(?<![\w.-])([\w.-]{2,60})(=(?!")|(?<=[A-Z]{4})="| = ["']|": ?")"""
    r"""((?<=["'])[^\s"']{6,200}|[^\s"'&;|\]]{6,200})"""
)
_NUMBERED_STEP = re.compile(r"[A-Z]{0,4}-?\d{1,12}(\.\w+)?")
LEAD = re.compile(r"""\[\d+ [a-z]+(?: |=")|^\d\d?[.)] """)
"""What the outline puts before the text of a control, and a page before an item of a list."""
_LONG_WORD = re.compile(r"[\w+/.~-]{16,}={0,2}", re.ASCII)
# The prefixes that issuers put on their keys so that they can be found.
_ISSUED = re.compile(
    r"(?<![0-9A-Za-z])(?:"
    r"(?:[sr]k_(?:live|test|prod)_|whsec_|sk[-_]|gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|sa|c)[-_]"
    r"|xox[a-z][-.]|xapp-|npm_|pypi-|hf_|gsk_|xai-|pplx-|r8_|shp(?:at|ca|pa|ss)_|do[opr]_v1_|dapi"
    r"|dckr_pat_|lin_api_|ntn_|secret_|figd_|hv[sbr]\.|SG\.|sq0(?:atp|csp)-|sbp_|sntry[su]_|PMAK-"
    r"|ATATT|AIza|ya29\.|GOCSPX-|xkeysib-|pul-|tskey-|AGE-SECRET-KEY-)"
    # A product's code is words and short numbers.
    r"(?!(?>(?:[A-Z]?[a-z]{1,12}|[A-Z0-9]{1,7}|\d{1,4}[a-z]{1,2})(?:[-_.]|$)){3,30}$)"
    r"(?=[\w.-]{0,60}?[0-9A-Za-z]{16}|[\w.-]{0,10}?[A-Z0-9])(?=[\w.-]{0,60}?[A-Z0-9])[\w.-]{16,}"
    r"|(?:gh[pousr]_|github_pat_|[sr]k_(?:live|test)_|sk-(?:ant|proj)-|glpat-|xox[a-z]-)[\w-]{16,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|(?:key-|SK)[0-9a-f]{32}|[0-9a-f]{32}-us\d{1,2}"
    r"|(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*)",
    re.ASCII,
)
_PUBLIC = re.compile(r"sha\d{1,3}-|pk_(?:live|test)_|AAAA[BCE]|0x[0-9A-Fa-f]+$")
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}")
_UNSPEAKABLE = re.compile(r"^[^aeiouy]+$|[^aeiouy]{5}|q[^u]|[jvwxz][bcdfgjkqvxz]", re.IGNORECASE)
_HEX = re.compile(r"[0-9a-f]+")
_DOT_OR_SLASH = re.compile(r"([./])")
_CHUNK = re.compile(r"[0-9A-Za-z]{8,}")

# Groups of a code, as in "482 913", "4 8 2 9" or "JBSW Y3DP EHPK 3PXP", or any one word.
_VALUE = re.compile(
    r"(?<![!#-&*+\-.0-9?-Z^-z~])(?:\d{3}[ -]\d{3}(?!\d)"
    r"|(?=[A-Z ]{0,6}\d)[0-9A-Z]{3} [0-9A-Z]{3}\b(?<!\d{3})"
    r"|[0-9A-Z]{4}(?: [0-9A-Z]{4}){1,15}\b"
    r"|[0-9A-Z](?:[ |](?:-[ |])?[0-9A-Z]){3,11}\b"
    r"|[!#-&*+\-./0-9?-Z^-z~]{3,}[!#-&*+0-9?-Z^-z~]={0,2}|\d{3}\b)"
)
_NOT_A_CODE = re.compile(
    r"\d{4}-\d\d-\d\d.*|v?\d+([./]\d+)+|.*@.*\.[a-z]+|/.*|#\d+|\d+-[a-z]+|.*\*\*\*.*"
    r"|\$[\d.]+(/\w+|[kKM+])?|[\d.]+%"
)
_ASSIGNS = re.compile(r"(?:[:=\uff1a|]|\bis|\bist|\blautet|\best|\bes|[为是は])[\s\"'|:]*$")
_IS_YOUR = re.compile(r" is your ([^.,]{1,40})")
_SENDERS_CODE = re.compile(r"\b[Yy]our [A-Z]\w+ code\s*$")
_ONLY_A_CODE = re.compile(r"(?:[A-Z]\w+ )?code")
# Spares looking up the words before each number of a table.
_SAYS_CODE = re.compile(r"[ck][oó]d|код|phone", re.IGNORECASE)
_KEY_ALONE = re.compile(r"[\w+/-]*[0-9A-Za-z]{12}[\w+/=-]*")
_BETWEEN_CODES = re.compile(r"[ ,;|]{1,3}")
_UNUSUAL = re.compile(r"[0-9!#$%&*+?@^]|^\w[ |]\w[ |]")
_CAPITALS = re.compile(r"[A-Z]{5,12}|[A-Z]{3,6}(?:-[A-Z]{3,6}){1,3}")
_SHORT_CODE = re.compile(r"[0-9A-Za-z]{4,12}|[0-9A-Za-z]{1,6}(?:-[0-9A-Za-z]{3,6}){1,3}")
_COUPON = re.compile(r"([A-Z]{3,})(\d{0,4})")
_BETWEEN_DIGITS = re.compile(r"[ |](?:-[ |])?|(?<=^\d{3})-(?=\d{3}$)")
_SHORTEST_KEY = 16
_SHORTEST_UNLABELLED_KEY = 32
_SHORTEST_CODE = 6
_CARD_CODE_DIGITS = 3
_LONGEST_CODE = 8
_LONGEST_JUDGED = 200
_LABEL_REACH = 60


def without_secrets(text: str, label: str = "", headings: str = "") -> str:
    """`label` is what stands before the text, such as the line above or its column's head."""
    plain = text if text.isascii() else undisguised(text)
    cleaned = without_passwords(_without_forms(plain, label, headings), label)
    return text if cleaned == plain else cleaned


def undisguised(text: str) -> str:
    """With the digits of any script and wide letters in ASCII, and nothing of no width."""
    return _OTHER_SHAPE.sub(_in_ascii, _UNSEEN.sub("", text))


def _in_ascii(found: re.Match[str]) -> str:
    return str(int(found[0])) if found[0].isdigit() else unicodedata.normalize("NFKC", found[0])


def _without_forms(text: str, label: str, headings: str) -> str:
    if not (label or _SUSPECT.search(text) or _SUSPECT_WORD.search(text)):
        return text
    if "-----" in text:
        text = _KEY.sub("(private key)", text)
    if "=" in text or '":' in text:
        text = _SETTING.sub(_without_setting, text)
    if "/" in text:
        text = _PASSWORD_IN_URL.sub(rf"\1{SECRET}", text)
        text = _PARAMETER.sub(rf"\1{SECRET}", _PATH.sub(_without_link_token, text))
    text = _LONG_WORD.sub(_without_key, _CREDENTIALS.sub(_without_credentials, text))
    # After the keys, of which a part can pass for one of these by chance.
    text = _without_cards(_without_ibans(text))
    return _without_labelled(text, label, headings)


def _without_credentials(found: re.Match[str]) -> str:
    is_secret = found[2] or (len(found[3]) > _LONGEST_CODE and _is_random(found[3]))
    return found[1] + SECRET if is_secret else found[0]


def _without_setting(found: re.Match[str]) -> str:
    return found[1] + found[2] + SECRET if words_after_secret(found[1]) == 0 else found[0]


def _without_labelled(text: str, label: str, headings: str) -> str:
    pieces: list[str] = []
    done = length = 0
    for found in _VALUE.finditer(text):
        # The codes of a list are alike, and only the first stands next to its label.
        listed = len(found[0]) == length and _BETWEEN_CODES.fullmatch(text, done, found.start())
        if listed or _is_labelled(found, label, headings):
            pieces += [text[done : found.start()], SECRET]
            done, length = found.end(), len(found[0])
    return "".join(pieces) + text[done:]


def _without_cards(text: str) -> str:
    pieces, done = [], 0
    for found in _CARD.finditer(text):
        before = text[max(found.start() - _LABEL_REACH, 0) : found.start()]
        if is_card_number(found[1]) and not REFERENCE.end(before):
            pieces += [text[done : found.start()], CARD] if found.start() >= done else []
            done = found.end(1)
    return "".join(pieces) + text[done:]


def is_card_number(number: str) -> bool:
    digits = [int(digit) for digit in number if digit.isdigit()]
    if not _ISSUER.fullmatch("".join(map(str, digits))):
        return False
    return (sum(digits[::-2]) + sum(sum(divmod(2 * d, 10)) for d in digits[-2::-2])) % 10 == 0


def is_iban(text: str) -> bool:
    if len(text) != _IBAN_LENGTHS.get(text[:2].upper()):
        return False
    return int("".join(str(int(each, 36)) for each in text[4:] + text[:4])) % 97 == 1


def _without_ibans(text: str) -> str:
    """The end of each stays, by which a person tells their accounts apart."""
    pieces, done = [], 0
    for found in _IBAN.finditer(text):
        length = _IBAN_LENGTHS.get(found[1][:2].upper(), 0)
        places = [at for at in range(*found.span(1)) if text[at].isalnum()][:length]
        if found.start() >= done and is_iban(iban := "".join(text[at] for at in places)):
            pieces += [text[done : found.start()], f"(IBAN ending {iban[-4:]})"]
            done = places[-1] + 1
    return "".join(pieces) + text[done:]


def _without_link_token(found: re.Match[str]) -> str:
    steps, opens = found[0].split("/"), False
    for at, step in enumerate(steps):
        if opens and is_code(step) and not _NUMBERED_STEP.fullmatch(step):
            steps[at] = SECRET
        elif step:
            opens = opens or SECRET_PATH.occur_in(step)
    return "/".join(steps)


def is_code(word: str) -> bool:
    """Whether it is made up by a machine, and not of words, a date or a small number."""
    return any(
        _is_random(chunk) if chunk.isalpha() else not _is_wordy(chunk)
        for chunk in _CHUNK.findall(word)
    ) or (len(word) >= _SHORTEST_KEY and _is_random(word))


def _without_key(found: re.Match[str]) -> str:
    word = found[0].rstrip(".")
    end = found[0][len(word) :]
    if issued := _ISSUED.search(word):
        return word[: issued.start()] + SECRET + end
    if len(word) < _SHORTEST_UNLABELLED_KEY or _PUBLIC.match(word):
        return found[0]
    if "." not in word and not word.startswith("/") and _is_random(word):
        return SECRET + end
    pieces = _DOT_OR_SLASH.split(found[0])
    return "".join(
        SECRET if len(each) >= _SHORTEST_UNLABELLED_KEY and _is_random(each) else each
        for each in pieces
    )


def _is_random(word: str) -> bool:
    """Random letters change case all the time, and seldom form words. Hashes have one case."""
    word = word[:_LONGEST_JUDGED]
    letters = [each.isupper() for each in word if each.isalpha()]
    changes = sum(one != other for one, other in pairwise(letters))
    in_pieces = sum(map(word.count, "-_/")) * 6 > len(word)
    return changes * 5 > len(letters) and not in_pieces and not _is_wordy(word)


def _is_wordy(word: str) -> bool:
    """Whether most of it can be pronounced, as a name in a program can."""
    words = [
        each for each in _WORDS.findall(word[:_LONGEST_JUDGED]) if not _UNSPEAKABLE.search(each)
    ]
    return sum(map(len, words)) * 2 > len(word[:_LONGEST_JUDGED]) and not _HEX.fullmatch(word)


def _is_labelled(found: re.Match[str], label: str, headings: str) -> bool:
    value, start = found[0][:_LONGEST_JUDGED], found.start()
    if found.string.startswith("(", found.end()):
        return False
    long = len(value) >= _SHORTEST_KEY and is_code(value.replace(" ", "").replace("-", ""))
    capitals = _CAPITALS.fullmatch(value) and not is_notice(value)
    if not (long or capitals or _UNUSUAL.search(value)) or _NOT_A_CODE.fullmatch(value):
        return False
    before = LEAD.sub("", found.string[max(start - _LABEL_REACH, 0) : start])
    if alone := not before.strip(" |"):
        before = f"{label[-_LABEL_REACH:]}:"
    joined = _BETWEEN_DIGITS.sub("", value)
    digits = len(joined) if joined.isdigit() else 0
    if digits == _CARD_CODE_DIGITS:
        return CARD_CODE.end(before)
    if (capitals or 0 < digits < _SHORTEST_CODE) and COUNTED.end(before):
        return False
    # The less it looks like a secret, the more plainly the label has to point at it.
    assigned = _ASSIGNS.search(before)
    named = before[: assigned.start()] if assigned else before
    if (digits or _SHORT_CODE.fullmatch(joined)) and _signs_in(found, named, headings, joined):
        return True
    if long and BARE_KEY.are_all_of(named) and _KEY_ALONE.fullmatch(value):
        return True
    is_short_code = _SHORT_CODE.fullmatch(joined) and not digits and _SAYS_CODE.search(named)
    if not (long or assigned or is_short_code or digits >= _SHORTEST_CODE):
        return False
    around = "postal" if digits == _SHORTEST_CODE and POSTCODE.end(before) else ""
    between = words_after_secret(named, around)
    if between is None or (not digits and names_booking_code(named, headings)):
        return False
    told = (is_short_code or digits >= _SHORTEST_CODE) and (
        before.endswith(" is ") or (alone and digits <= _LONGEST_CODE)
    )
    return between <= (4 if long or told else 0)


def _is_coupon(code: str, sentence: str) -> bool:
    """As in "Use code SAVE20", or "code BFCM at checkout"."""
    form = _COUPON.fullmatch(code)
    if not form or SIGNING_IN.occur_in(sentence):
        return False
    return OFFER.occur_in(sentence) or bool(form[2] and form[1][3:] and _is_wordy(code.title()))


def _signs_in(found: re.Match[str], label: str, headings: str, code: str) -> bool:
    """Whether the words around a value make it a one-time code, with or without that name."""
    after = _IS_YOUR.match(found.string, found.end())
    if after and (names_secret(after[1]) or _ONLY_A_CODE.fullmatch(after[1])):
        return True
    if not (_SHORT_CODE.fullmatch(code) and _SAYS_CODE.search(label)):
        return False
    if _is_coupon(code, label + found.string[found.end() : found.end() + _LABEL_REACH]):
        return False
    if _SENDERS_CODE.search(label):
        return not (ADDRESS.occur_in(label) or BOOKING.occur_in(label))
    return BARE_CODE.end(label) or (VAGUE.are_all_of(label) and VERIFYING.occur_in(headings))
