"""Recognise texts that an English parser cannot read.

Only evidence of another language counts against a text, so lists, jargon and broken generations
are still measured. Both word lists are model-written.
"""

import re

MIN_FOREIGN_SHARE = 0.1
MIN_FOREIGN_TYPES = 2

_WORD = re.compile(r"[^\W\d_]+")
_LATIN_RUN = re.compile("[a-zß-öø-ɏḀ-ỿ]+")

_ENGLISH = """
    the of and to is that it for with was as be by at this are from or have has had not but you he
    she they we his her their its which who what will would can were been there my your
"""
# The commonest function words of each language that are not also common in English.
_FOREIGN = {
    "Czech and Slovak": "je se na že jsou ale jako pro který která byl jsem aby sa ako nie",
    "Danish, Norwegian and Swedish": "og och att det som på är er en ett ikke inte av til för jeg",
    "Dutch": "de het een van en dat niet zijn op voor ik ook aan maar wordt naar",
    "Finnish": "ja ei että oli ovat mutta kun myös hän joka tai kuin",
    "French": "le la les des du un une et est que qui dans pour pas sur au avec ce il je nous sont",
    "German": "der die das und ist nicht ein eine zu den dem von mit sich auf für ich sie im auch",
    "Hungarian": "az és hogy nem egy meg csak vagy volt",
    "Indonesian": "yang dan di ini itu dengan untuk tidak dari dalam ke pada adalah",
    "Italian": "il di che è non della del gli una sono nel alla più sul questo",
    "Polish": "się nie na jest że jak ale przez od po są dla oraz",
    "Portuguese": "de que não uma um da em os para com por dos na ao são está",
    "Romanian": "și în este cu pe să din că nu pentru sunt",
    "Spanish": "el la los las de que y en un una es por con para del se su como pero está muy",
    "Turkish": "ve bir bu için ile çok daha olarak ama gibi değil",
    "Vietnamese": "và của là có không được trong những một các cho người",
}
_ENGLISH_WORDS = frozenset(_ENGLISH.split())
_FOREIGN_WORDS = frozenset(" ".join(_FOREIGN.values()).split())


def may_be_english(text: str) -> bool:
    """False without letters, in another script, or among another language's function words."""
    words = _WORD.findall(text.lower())
    letters = "".join(words)
    if 2 * sum(map(len, _LATIN_RUN.findall(letters))) <= len(letters):
        return False
    foreign = [word for word in words if word in _FOREIGN_WORDS]
    return (
        len(foreign) < MIN_FOREIGN_SHARE * len(words)
        or len(set(foreign)) < MIN_FOREIGN_TYPES
        or len(foreign) <= sum(word in _ENGLISH_WORDS for word in words)
    )
