"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""

BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
GREY, PALE = "#999999", "#DDDDDD"
