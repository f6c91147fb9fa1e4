"""The size, the margins and the inks of a printed page. Lengths are in points."""

# An A4 page, upright.
PAGE_WIDTH = 595
PAGE_HEIGHT = 842
MARGIN = 38
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
LANDSCAPE_TEXT_WIDTH = PAGE_HEIGHT - 2 * MARGIN

BLACK = "#000000"
GREY = "#555555"
LIGHT_GREY = "#b4b4b4"
PALE_GREY = "#eeeeee"
WHITE = "#ffffff"

# The bundled font comes first. The others are for a browser, which does not have it.
FONT_FAMILIES = "Neurosim Sans, Inter, Segoe UI, Helvetica, Arial, sans-serif"
