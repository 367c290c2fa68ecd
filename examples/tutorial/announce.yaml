name: Announce
description: Prints a count.
inputs:
- {name: count, type: Integer}
implementation:
  container:
    image: busybox:1.37.0
    command: [echo, 'Words:', {inputValue: count}]
