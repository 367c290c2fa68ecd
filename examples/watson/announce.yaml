name: Announce
description: Says which runs a sweep made.
inputs:
- {name: runs, type: 'List[String]'}
implementation:
  container:
    image: busybox:1.37.0
    command: [echo, 'Trained:', {inputValue: runs}]
