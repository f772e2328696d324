"""Strategies for text that is hard on offsets: any Unicode, dense with what we treat specially."""

from itertools import accumulate

import regex
from hypothesis import strategies as st

_FRAGMENTS = [
    *"कल सुबह चाय क्षत्रिय ज\u093cरूर \u095bरूर डॉ. है। kal Subah CHAI don't naïve e\u0301 ß İ ﬁ".split(),
    *"25 1 ₹1,25,000.50 १२३ https://a.example/b?c=1 a@b.org @ravi {name} ORD-7 வணக்கம்".split(),
    *"😀 👨\u200d👩\u200d👧 🇮🇳 1\ufe0f\u20e3 🏽".split(),
    *"\u200d \u200b \ufeff \u0600 \u093e \u094d \u0301 \0".split(),
    *'. । ? ! | , ... " ( ) - < > & \ufffc ▁ </s>'.split(),
    *[" "] * 20,
    *["  ", "\n", "\r\n", "\t", "\xa0", "\u2028", "\x1c"],
]

texts = st.lists(st.sampled_from(_FRAGMENTS) | st.text(max_size=2), max_size=30).map("".join)


def grapheme_edges(text):
    return {0, *accumulate(map(len, regex.findall(r"\X", text)))}
