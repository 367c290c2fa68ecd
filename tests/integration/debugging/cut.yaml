name: Cut
description: Keeps the start of a text.
types:
  Style:
    suffix: {type: String, default: '', description: What follows the text.}
inputs:
- {name: text, type: Dataset, description: The text to cut.}
- {name: keep_bytes, type: Integer, default: 3, description: 'If negative, the program crashes.'}
- {name: style, type: Style, optional: true}
- {name: more, type: 'List[Dataset]', optional: true}
- {name: loud, type: Boolean, default: false}
outputs:
- {name: text, type: Dataset}
- {name: size, type: Integer, description: The length of the result.}
