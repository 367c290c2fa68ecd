name: Count words
description: Counts the words of a text.
inputs:
- {name: text, type: String}
outputs:
- {name: count, type: Integer}
