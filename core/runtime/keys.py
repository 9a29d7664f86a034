"""Keys, by the codes that browsers give them."""

import re

CODE = re.compile(r"[A-Z][A-Za-z0-9]{1,29}")
SIGNS = {
    "Space": "  ",
    "Minus": "-_",
    "Equal": "=+",
    "BracketLeft": "[{",
    "BracketRight": "]}",
    "Backslash": "\\|",
    "Semicolon": ";:",
    "Quote": "'\"",
    "Backquote": "`~",
    "Comma": ",<",
    "Period": ".>",
    "Slash": "/?",
    **{f"Digit{digit}": f"{digit}{sign}" for digit, sign in enumerate(")!@#$%^&*(")},
    **{f"Numpad{digit}": f"{digit}{digit}" for digit in range(10)},
    **{f"Key{letter.upper()}": letter + letter.upper() for letter in "abcdefghijklmnopqrstuvwxyz"},
}
"""What each key types, without and with Shift."""
SIDED = re.compile(r"(Shift|Control|Alt|Meta)(?:Left|Right)")


def text_of(code: str, is_shifted: bool) -> str:
    """Return what a key types on a US keyboard, or else its name."""
    if code in SIGNS:
        return SIGNS[code][is_shifted]
    return sided[1] if (sided := SIDED.fullmatch(code)) else code
