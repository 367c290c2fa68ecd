name: Shout
description: Joins texts in capitals, and adds up the lengths that their metadata gives.
inputs:
- {name: parts, type: 'List[Dataset]'}
outputs:
- {name: joined, type: Dataset}
