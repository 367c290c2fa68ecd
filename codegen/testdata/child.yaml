name: Echo
inputs: [{name: text}]
implementation: {container: {image: busybox, command: [echo, {inputValue: text}]}}
