name: Graph
inputs:
- {name: who, type: String}
outputs:
- {name: said, type: String}
implementation:
  graph:
    tasks:
      first:
        componentRef:
          spec: &echo
            name: Echo
            inputs: [{name: text, type: String}]
            outputs: [{name: out, type: String}]
            implementation:
              container: {image: busybox, command: [echo, {inputValue: text}, {outputPath: out}]}
        arguments:
          text: {graphInput: {inputName: who}}
      second:
        componentRef: {spec: *echo}
        isEnabled: {'==': {op1: {taskOutput: {taskId: first, outputName: out}}, op2: a}}
        executionOptions: {retryStrategy: {maxRetries: 2}}
        arguments: {text: b}
    outputValues:
      said: {taskOutput: {taskId: first, outputName: out}}
