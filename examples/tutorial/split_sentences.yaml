name: Split sentences
description: Cuts a text at its full stops.
inputs:
- {name: text, type: String}
outputs:
- {name: sentences, type: 'List[String]'}
