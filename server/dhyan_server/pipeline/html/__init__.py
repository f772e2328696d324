"""HTML in and out: the model reads plain text, and the tags follow its attention."""

from dhyan_server.pipeline.html.markup import Markup
from dhyan_server.pipeline.html.passage import Passage, read_html

__all__ = ["Markup", "Passage", "read_html"]
