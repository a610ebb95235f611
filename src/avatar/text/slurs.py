"""Racial slurs. Some books use them freely, and a model that is shown them would say them to the user."""

from avatar.text.prose import any_of

SLUR = any_of("""nigger*, nigga, niggas, niggah, niggahs, darky, darkey*, darkies, injun, injuns, chinaman,
    chinamen, kike, kikes, wop, wops, dago, dagoes""")


def without_slurs(text: str) -> str:
    return SLUR.sub(lambda slur: "people" if slur[0].endswith(("s", "men")) else "person", text)
