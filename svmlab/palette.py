"""The colours that figures and explorers share. Blue against orange survives the common kinds of colour blindness."""

NEGATIVE = "#2474b7"
POSITIVE = "#e8820c"
ACCENT = "#b5307f"
INK = "#22272e"
MUTED = "#8b949e"
