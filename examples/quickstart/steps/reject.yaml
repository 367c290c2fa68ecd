name: Reject
description: Says in its log why a model is not published.
inputs:
- {name: accuracy, type: Float}
implementation:
  container:
    image: busybox:1.37.0
    command: [echo, 'Not published; the accuracy is only', {inputValue: accuracy}]
