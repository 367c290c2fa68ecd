name: Announce
description: Says which runs a sweep made.
inputs:
- {name: runs, type: 'List[String]'}
implementation:
  container:
    image: docker.io/library/busybox:1.36
    command: [echo, 'Trained:', {inputValue: runs}]
