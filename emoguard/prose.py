"""Separates what a person wrote from the code, logs and quotations that they pasted."""

import re

_PASTED_TAGS = "code|pre|logs?|context|documents?|attachments?|tool_results?|system|system-reminder|tone_guidance"
_TAGGED = re.compile(rf"<({_PASTED_TAGS})(?: [^<>]{{0,200}})?>")
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL)"
_LOG = (
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|(?:[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d)",
    r"\[ *\d+\.\d+\] |\d{1,3}(?:\.\d{1,3}){3} - |[EWIF]\d{4} \d\d:|npm (?:ERR!|WARN|error|warn) ",
    rf"\[(?i:{_LEVEL}) *\]|{_LEVEL}(?::| .*[a-z])",  # a line wholly in capitals is someone shouting
    r"(?:error|fatal|warning|panic)(?:\[\w+\])?: |[\w.]*(?:Error|Exception)(?::|$)|[\w.]+Warning: ",
    r'Traceback \(most|File ".*", line \d|at [\w$/]+\.[\w.$<>]+\(|at .*\.\w+:\d+(?::\d+)?\)?$|Caused by: |E {3}',
    r"During handling of the above|The above exception was|Exception in thread |Segmentation fault",
    r"FAILED \S+::|[\w./\\-]+\.\w+:\d+[:)]",
    r"\$ [a-z./]|>>> |[\w.-]+@[\w.-]+:\S*[$#] |(?:ba|z)?sh: |[\w.-]+=\S* +[\w.-]+=",
)
_CODE = (
    r"@@ .* @@|diff --git |(?:\+\+\+|---) [ab/]|//|/\*|#!|#include\b",
    r"""[\[{]+ *(?:$|["'][^"']*["'] *[:,\]])|[\]})]+[,;]?$|["'][^"']*["'] *: |["'][^"']*["'],$""",
    r"(?:async )?(?:def|fn|func|function) [\w.]*[(<]|class \w+(?:\(.*\))?:$|(?:const|let|var) \w+ *[=:]",
    r"import [\w.]+(?: as \w+|(?:, *[\w.]+)*);?$|from [\w.]+ import |(?:raise|throw new) [\w.]+\(|(?:try|else):$",
    r"(?:if|elif|for|while|with|except)\b(?=.*:$).*(?:[=<>_]|\w[(\[]|\w\.\w)|except \w+( as \w+)?:$|for \w+ in \w+:$",
    r"SELECT .* FROM |INSERT INTO |UPDATE \w+ SET |DELETE FROM |(?:CREATE|DROP|ALTER) TABLE ",
    r"""[\w.\[\]'"]+ *[+*|:-]?= *(?:["'\[{]|[\w.]+[(\[]|[\w.-]+;?$)|(?:await |return )?[\w.]+\(.*\);?$""",
    r".*[\w)] ?\{$|(?=.*[\w)\]\"\'];$).*(?:=|\w\()",
)
_PASTED_LINE = re.compile("|".join((*_LOG, *_CODE, "> ")))
_INLINE = re.compile(r'`[^`]+`(?![a-z])|\{ *"[^{}]*\}|\b[A-Z]\w{1,40}(?:Error|Exception): [^,.!?]*')
_TELLING_CHARACTERS = 300  # a line's start says what it is


def prose(text: str) -> str:
    """`text` less fenced and inline code, block quotes, and the lines that look like code or logs."""
    unfenced = "\n".join(("\n" + text).replace("\n~~~", "\n```").split("```")[::2])
    kept, in_paste = [], False
    for line in _outside_tags(unfenced).splitlines():
        if stripped := line.strip():
            continued = in_paste and (line[0] in " \t+-#" and not line.startswith("- "))
            start = stripped if len(stripped) <= _TELLING_CHARACTERS else stripped[:_TELLING_CHARACTERS] + "…"
            in_paste = continued or _PASTED_LINE.match(start) is not None
            if not in_paste:
                kept.append(_INLINE.sub(" ", stripped) if any(mark in stripped for mark in "`{:") else stripped)
    return "\n".join(kept).strip()


def _outside_tags(text: str) -> str:
    """Less what an application wraps in tags such as `<document>`. A tag that is never closed is only a word."""
    kept, at, unclosed = [], 0, set()
    for opening in _TAGGED.finditer(text):
        if opening.start() >= at and (closing := f"</{opening[1]}>") not in unclosed:
            if (end := text.find(closing, opening.end())) < 0:
                unclosed.add(closing)
            else:
                kept.append(text[at : opening.start()])
                at = end + len(closing)
    return "\n".join([*kept, text[at:]])
