"""What kind of answer a message asks for, where a small model would not notice."""

import re

from avatar.text.prose import any_of

OF_THE_USER = re.compile(
    r"\b(?:(?:what|who|where|when|how old)(?:['’]s| is| was| are| were) my"
    r"|(?:what|where|who|how old)(?: \w+)? (?:am|did) I|(?:where|what) do I (?:live|work|like|do for)"
    r"|(?:remember|recall) (?:my|what I|where I|what my))\b",
    re.IGNORECASE,
)
A_LIST = re.compile(
    r"(?:^|[.!?] |please |you )list\b|\b(?:a|numbered|bulleted) list\b|\bbullet points\b", re.IGNORECASE
)
A_MEMORY = any_of("you remember, you recall, you recollect, what happened when, the time you, the time when")
