"""Ten lines of Markdown, to paste into a chat or a ticket."""

import re

from aspectlite.findings.find import Findings
from aspectlite.report.summary import complaints_about, extent, summary

_LINES = 10
# What Markdown would obey, and what would become a link or call a colleague.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&~|#@]|:(?=//)|(?<=www)\.")


def digest(findings: Findings, title: str) -> str:
    first, *others = (
        f"- **{_plain(': '.join(filter(None, (line.heading, line.subject))))}.** {_plain(line.text)}"
        for line in summary(findings)
    )
    runners_up = [one for one in findings.aspects[len(findings.worst) :] if one.complaints.count]
    then = (
        f"- **Then {_plain(one.name)}.** {_plain(complaints_about(one))}"
        for one in runners_up[: _LINES - 2 - len(others)]
    )
    return "\n".join([f"**{_plain(title)}** · {extent(findings)}", first, *then, *others, ""])


def _plain(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return _ACTIVE.sub(r"\\\g<0>", " ".join(printable.split()))
