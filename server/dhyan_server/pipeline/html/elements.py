"""What HTML's elements mean for translation. Any other element is inline, as in a browser."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# No sentence reaches across one of these.
BLOCKS = _names(
    "address area article aside audio base blockquote body br button canvas caption center col"
    " colgroup datalist dd details dialog div dl dt fieldset figcaption figure footer form h1 h2"
    " h3 h4 h5 h6 head header hgroup hr html iframe label legend li link main menu meta nav"
    " noscript object ol optgroup option p param pre script search section select source style"
    " summary table tbody td template textarea tfoot th thead title tr track ul video"
)
VOID = _names("area base br col embed hr img input link meta param source track wbr")
# Their content is not markup.
RAW_TEXT = _names("iframe script style textarea")
# Exponents and footnote marks are among them, lest 10<sup>3</sup> be read as 103.
NOT_TRANSLATED = RAW_TEXT | _names("code kbd math pre samp sub sup svg template tt var")

# Elements that need no end tag, and the open ones that each one's start tag ends.
ENDED_BY = {
    name: _names(ended)
    for names, ended in [
        ("p", "p"),
        ("li", "li p"),
        ("dd dt", "dd dt p"),
        ("td th", "td th p"),
        ("tr", "td th p tr"),
        ("tbody tfoot thead", "caption colgroup td th p tr tbody thead"),
        ("option", "option"),
        ("optgroup", "option optgroup"),
        ("body", "head"),
        ("caption colgroup head html", ""),
    ]
    for name in names.split()
}
