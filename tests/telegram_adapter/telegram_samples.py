"""Messages that any usable model reads the same way."""

HEATED, SAD = "you are a useless idiot", "I feel so sad and lonely"
HAPPY, CALM = "I am so happy today!", "what time do you open?"
